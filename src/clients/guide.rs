//! The text that teaches an agent our commands. Every client gets it, from a file or from a hook.

use std::path::Path;

use super::{Transport, read_settings};

/// Where it goes for a client that has no place for it. The npm tool kept its guide there too.
pub const ROOT_FILE: &str = "coldstart.md";

/// Most clients load it, and one has no other place for a guide.
pub const COMMON_FILE: &str = "AGENTS.md";

const HEADING: &str = "# coldstart: ";
const GUIDE: &str = include_str!("../../templates/guide.md");
const GUIDE_FOR_MCP: &str = include_str!("../../templates/guide-mcp.md");

pub fn text(transport: Transport) -> String {
    match transport {
        Transport::Cli => GUIDE.to_owned(),
        Transport::Mcp => [GUIDE, GUIDE_FOR_MCP].concat(),
    }
}

pub fn names_the_server(guide: &str) -> bool {
    guide.contains(GUIDE_FOR_MCP.trim())
}

pub fn is_in(file: &Path) -> bool {
    read_settings(file).contains(HEADING)
}

/// Whether the guide is in a client's own instruction file, or in the common one that it imports.
pub fn is_reached_from(root: &Path, own_file: &str) -> bool {
    let own = read_settings(&root.join(own_file));
    let imports = ["@AGENTS.md", "@./AGENTS.md"];
    own.contains(HEADING)
        || (imports.iter().any(|it| own.contains(it)) && is_in(&root.join(COMMON_FILE)))
}
