//! The one engine behind every grammar: it matches a language's queries and turns their captures
//! into facts. `src/lang/README.md` lists the captures that a query may use.

mod allocator;
mod arguments;
mod bindings;
mod callbacks;
mod captures;
mod context;
mod definitions;
mod directives;
mod edit_sum;
mod events;
mod expressions;
mod extract;
mod fingerprint;
mod header;
mod matcher;
mod operands;
mod parse;
mod pieces;
mod query;
mod reads;
mod scopes;
mod syntax;
mod type_parameters;
mod types;
mod uses;
mod web;

pub use context::{NameUse, Spans};
pub use edit_sum::sum_of_lines;
pub use expressions::Gives;
pub use extract::{facts, facts_and};
pub use fingerprint::{Fingerprints, TokenRules};
pub use parse::{MAX_PARSE_BYTES, parse};
pub use pieces::{Piece, PieceKind};
pub use query::FactsQuery;
pub use syntax::{Syntax, Tokens};

#[cfg(test)]
mod tests;
