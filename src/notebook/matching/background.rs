//! What the repository says about a prompt's words: how rare each is in its code and its history,
//! and which files have them.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;

use super::rarity::{rarity, saturated};
use crate::history::MessageWords;
use crate::index::{FileId, Glance, Holders};
use crate::repo::ConfinedPath;

/// Fewer files or commits say nothing of which words are rare.
const MIN_FILES: usize = 30;
const MIN_COMMITS: u32 = 100;
/// Bounds the work that a long prompt can cause.
const MAX_TERMS: usize = 100;

#[derive(Default)]
pub struct Background {
    code: Option<Glance>,
    history: Option<MessageWords>,
    looked_up: RefCell<HashMap<String, Rc<Holders>>>,
}

/// How well each file matches a prompt.
pub struct FileScores<'a> {
    code: Option<&'a Glance>,
    scores: HashMap<FileId, f32>,
}

impl Background {
    pub fn stored(cache: &ConfinedPath) -> Background {
        Background {
            code: Glance::open(cache).filter(|it| it.count_files() >= MIN_FILES),
            history: MessageWords::stored(cache).filter(|it| it.commits >= MIN_COMMITS),
            looked_up: RefCell::default(),
        }
    }

    /// `None` here and below if it is not known.
    pub fn rarity(&self, term: &str) -> Option<f32> {
        let files = self.code.as_ref()?.count_files();
        let in_code = rarity(self.holders(term)?.count as f32, files as f32).max(0.0);
        let Some(history) = &self.history else {
            return Some(in_code);
        };
        let in_history = rarity(history.commits_with(term) as f32, history.commits as f32);
        Some(f32::midpoint(in_code, in_history))
    }

    pub fn is_in_code(&self, term: &str) -> Option<bool> {
        Some(self.holders(term)?.count > 0)
    }

    /// BM25 over terms that each come with their share.
    pub fn file_scores<'t>(&self, terms: impl Iterator<Item = (&'t str, f32)>) -> FileScores<'_> {
        let mut scores = HashMap::default();
        for (term, share) in terms {
            let Some((code, holders)) = self.code.as_ref().zip(self.holders(term)) else {
                continue;
            };
            let weight = share * rarity(holders.count as f32, code.count_files() as f32);
            for &(file, times) in &holders.files {
                let count = saturated(times as f32, code.relative_length(file));
                *scores.entry(file).or_default() += weight * count;
            }
        }
        let code = self.code.as_ref();
        FileScores { code, scores }
    }

    fn holders(&self, term: &str) -> Option<Rc<Holders>> {
        let code = self.code.as_ref()?;
        let mut looked_up = self.looked_up.borrow_mut();
        if !looked_up.contains_key(term) && looked_up.len() < MAX_TERMS {
            looked_up.insert(term.to_owned(), Rc::new(code.holders(term)));
        }
        looked_up.get(term).cloned()
    }
}

impl FileScores<'_> {
    /// `None` if the index has none of the files.
    pub fn best_among(&self, paths: &[&str]) -> Option<f32> {
        let code = self.code?;
        let files = paths.iter().filter_map(|path| code.find(path));
        let scores = files.map(|file| self.scores.get(&file).copied().unwrap_or_default());
        scores.reduce(f32::max)
    }
}
