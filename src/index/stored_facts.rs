//! A file's facts are stored in parts. Most files that a query opens are only looked into for a
//! name, and their calls, which are the bulk, are never decoded.

use std::cell::OnceCell;
use std::ops::Deref;

use bytes::Bytes;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::lang::Facts;
use crate::store::{decode, encode};

pub(super) const PARTS: usize = 11;

#[derive(Clone, Copy)]
pub enum Part {
    Symbols,
    /// What else a name is resolved by.
    Scope,
    Calls,
    Handovers,
    Triggers,
    Reads,
    BoundNames,
    Routes,
    Mounts,
    Requests,
    UrlConstants,
}

pub(super) fn parts(facts: &Facts) -> [Vec<u8>; PARTS] {
    let Facts {
        symbols,
        packages,
        variables,
        bases,
        imports,
        calls,
        handovers,
        triggers,
        reads,
        bound_names,
        web,
        is_unread,
    } = facts;
    [
        encode(symbols),
        encode(&(packages, variables, bases, imports, is_unread)),
        encode(calls),
        encode(handovers),
        encode(triggers),
        encode(reads),
        encode(bound_names),
        encode(&web.routes),
        encode(&web.mounts),
        encode(&web.requests),
        encode(&web.constants),
    ]
}

/// The facts of the first two parts.
pub fn declarations(symbols: &[u8], scope: &[u8]) -> Facts {
    let (packages, variables, bases, imports, is_unread) = decode(scope);
    Facts {
        symbols: decode(symbols),
        packages,
        variables,
        bases,
        imports,
        is_unread,
        ..Facts::default()
    }
}

/// A list that is decoded when it is first looked at.
pub struct LazyList<T> {
    encoded: Bytes,
    decoded: OnceCell<Vec<T>>,
}

impl<T> From<Bytes> for LazyList<T> {
    fn from(encoded: Bytes) -> LazyList<T> {
        LazyList {
            encoded,
            decoded: OnceCell::new(),
        }
    }
}

impl<T: DeserializeOwned + Clone> LazyList<T> {
    /// Those that pass the test, without keeping the rest in memory.
    pub fn select(&self, test: impl Fn(&T) -> bool) -> Vec<T> {
        if let Some(all) = self.decoded.get() {
            return all.iter().filter(|item| test(item)).cloned().collect();
        }
        let items = &mut postcard::Deserializer::from_bytes(&self.encoded);
        let count = usize::deserialize(&mut *items).unwrap_or_default();
        (0..count)
            .map_while(|_| T::deserialize(&mut *items).ok())
            .filter(test)
            .collect()
    }
}

impl<T: DeserializeOwned> Deref for LazyList<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.decoded.get_or_init(|| decode(&self.encoded))
    }
}
