//! How the index and the notebook's catalog keep what they derive: checksummed files, tables that
//! are read in place, postings, and one encoding of plain data. All of it is disposable.

pub mod cache_file;
pub mod postings;
pub mod table;

use serde::de::DeserializeOwned;

/// Differs between any two builds that could derive something differently. See `build.rs`.
pub const VERSION: &str = env!("COLDSTART_INDEX_VERSION");

pub fn encode(value: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("plain data always serialises")
}

pub fn decode<T: DeserializeOwned + Default>(bytes: &[u8]) -> T {
    postcard::from_bytes(bytes).unwrap_or_default()
}
