//! Opens the private parsers to the targets in `fuzz/`. No other build has this module.

pub use crate::clients::CLIENTS;
pub use crate::notebook::{
    fold::fold,
    log::parse as parse_log,
    record::{Origin, in_fold_order},
};
pub use crate::session::shell::{effects, effects_ending_in, patched_files};
pub use crate::session::tail::{Continuity, TranscriptPosition};
pub use crate::setup::wires::widest as widest_wires;
pub use crate::setup::wiring::{Added, Wire};
pub use crate::text::parse_json;
pub use crate::text::{find_secret, redact, redact_part, redact_settings, secret_spans};
pub use crate::{lang::Language, repo::RepoPath};
