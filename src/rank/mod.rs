//! Orders files for a query in three steps. The index scores every file by its terms, which picks
//! the `candidates`; those are read for their `features`; and `score` turns features and weights
//! into an order. `README.md` here explains each.

mod candidates;
mod demotion;
mod features;
mod forms;
mod legacy;
mod named;
mod reading;
mod score;
mod terms;
mod weights;

use std::collections::BTreeMap;

use crate::history::MessageMatches;
use crate::index::{FileId, Index, Query};
use candidates::{Candidates, FirstPass};
use demotion::Demotion;
use features::FeatureExtractor;
pub use features::Features;
use named::NamedFiles;
pub use reading::{MatchingLine, Reading, TermFinder, bits_of};
pub use score::Match;
pub use terms::Terms;
use weights::WEIGHTS;

/// Which files rank below plain source.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Standing {
    TestsLower,
    TestsLevel,
}

pub struct Search<'a> {
    pub query: &'a Query,
    pub standing: Standing,
    pub admits: &'a (dyn Fn(FileId) -> bool + Sync),
    /// How many of the best matches are wanted.
    pub wanted: usize,
    /// Files whose notes go by a name that the query uses.
    pub noted: &'a [FileId],
    /// The handlers of the URLs in the query, each with its line.
    pub routed: &'a [(FileId, u32)],
    /// The query is a URL and nothing else.
    pub is_a_url: bool,
    pub messages: &'a MessageMatches,
}

pub struct Ranking {
    /// Best first; ties go by path.
    pub matches: Vec<Match>,
    /// How many files match in all.
    pub matching: usize,
    /// How many more would match, were they admitted.
    pub left_out: usize,
    pub terms: Terms,
    pub readings: BTreeMap<FileId, Reading>,
    pub finder: TermFinder,
    named: NamedFiles,
}

impl Ranking {
    pub fn new(index: &Index, search: &Search) -> Ranking {
        let query = search.query;
        let demotion = Demotion {
            spares_tests: search.standing == Standing::TestsLevel,
            spares_docs: query.is_about_docs(),
        };
        let terms = Terms::gather(index, query, demotion);
        let first_pass = FirstPass::new(index, terms.scores(index, query), demotion);
        let named = NamedFiles::find(index, search);
        let candidates = Candidates::choose(&first_pass, search, &terms, &named);

        let finder = TermFinder::new(query, &terms);
        let extractor = FeatureExtractor {
            index,
            search,
            demotion,
            terms: &terms,
            named: &named,
            first_pass: &first_pass,
            finder: &finder,
        };
        let (readings, measured) = extractor.read_and_measure(&candidates.to_read);

        let mut matches = score::order(measured, &WEIGHTS);
        score::append_unread(&mut matches, &candidates.unread);
        Ranking {
            matches,
            matching: candidates.matching,
            left_out: candidates.left_out,
            terms,
            readings,
            finder,
            named,
        }
    }

    /// The lines of a file that the query names, as a stack trace does.
    pub fn lines_named(&self, file: FileId) -> &[u32] {
        self.named
            .mentions
            .get(&file)
            .map_or(&[], |mention| &mention.lines)
    }
}

#[cfg(test)]
mod tests;
