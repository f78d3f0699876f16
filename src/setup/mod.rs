//! The operations that install us, check the installation and remove it. Adapters say what each
//! client needs; nothing here names one.

mod choices;
mod doctor;
mod git_exclude;
pub mod global;
mod init;
mod npm_tool;
mod program;
mod report;
mod state_dir;
mod unwire;
pub mod wires;
pub mod wiring;

pub use doctor::diagnose;
pub use init::{InitRequest, init, init_notebook};
pub use unwire::{UnwireRequest, unwire};

/// Comes before any error of planning.
const UNCHANGED: &str = "nothing was changed";
