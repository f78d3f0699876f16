//! Codebase memory for AI coding agents. `docs/architecture.md` maps the modules.

mod answers;
pub mod cli;
mod clients;
#[cfg(fuzzing)]
pub mod fuzzing;
mod history;
mod index;
#[cfg(target_os = "linux")]
mod keeper;
mod lang;
mod links;
mod mcp;
mod notebook;
mod rank;
mod repo;
mod session;
mod setup;
mod store;
mod text;
