//! Codebase memory for AI coding agents. `docs/architecture.md` maps the modules.

pub mod index;
pub mod lang;
pub mod repo;
pub mod text;
