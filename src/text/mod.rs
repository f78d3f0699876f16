//! Text handling that the index and the notebook share, so that a word means the same in both.

mod decode;
mod display;
mod inert;
mod json;
mod secrets;
mod stop_words;
mod terms;
mod word_forms;

pub use decode::{decode, decode_source};
pub use display::{clip, closest, count, list_some, one_line, shell_word};
pub use inert::{escaped, inert, inert_json, wrapped};
pub use json::{JSONC, parse_emitted_json, parse_json};
pub use secrets::{find_secret, redact, redact_part, redact_settings, secret_spans};
pub use stop_words::{STOP_WORDS, is_stop_word};
pub use terms::{
    Tokeniser, is_code_shaped, is_listed, is_plain_word, is_unspaced, joined_terms_of, nfc, parts,
    pascal_case, words,
};
pub use word_forms::{derivations, inflections};
