//! Files by some text of theirs. A query builds it anew, and sorting hashes is far quicker than sorting paths.

use std::hash::BuildHasher;

use super::FileId;

pub struct Lookup(Vec<(u64, FileId)>);

impl Lookup {
    pub fn new<'a>(keyed: impl Iterator<Item = (&'a str, FileId)>) -> Lookup {
        let mut hashed: Vec<_> = keyed.map(|(key, file)| (hash(key), file)).collect();
        hashed.sort_unstable();
        Lookup(hashed)
    }

    /// In order. The caller still has to compare the keys.
    pub fn candidates(&self, key: &str) -> impl Iterator<Item = FileId> {
        let wanted = hash(key);
        let first = self.0.partition_point(|&(own, _)| own < wanted);
        self.0[first..].iter().take_while(move |&&(own, _)| own == wanted).map(|&(_, file)| file)
    }
}

fn hash(key: &str) -> u64 {
    foldhash::fast::FixedState::default().hash_one(key)
}
