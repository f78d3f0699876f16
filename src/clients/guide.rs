//! The text that teaches an agent our commands. Every client gets it, from a file or from a hook.

use super::Transport;

/// Where it goes for a client that has no place for it. The npm tool kept its guide there too.
pub const ROOT_FILE: &str = "coldstart.md";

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
