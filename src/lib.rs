//! Codebase memory for AI coding agents. `docs/architecture.md` maps the modules.

mod answers;
pub mod cli;
mod clients;
#[cfg(fuzzing)]
pub mod fuzzing;
mod index;
#[cfg(target_os = "linux")]
mod keeper;
mod lang;
mod mcp;
mod notebook;
mod repo;
mod session;
mod text;
mod wiring;
