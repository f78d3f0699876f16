//! A query as words, which are what the page reports on, and weighted terms, which are what is
//! scored.

use crate::text::{self, Tokeniser};

/// The first line of a long text is its title, and says the most.
const TITLE_WEIGHT: f32 = 3.0;
/// A term that a text repeats matters more, but less and less so (BM25's k3).
const REPEAT_SATURATION: f32 = 7.0;
/// Bounds the work that a pasted log can cause. Later words are left out.
const MAX_WORDS: usize = 400;
/// Up to this many words, each was chosen; beyond, the query is prose.
const SHORT_WORDS: usize = 8;
const DOC_WORDS: [&str; 9] = [
    "doc",
    "docs",
    "documentation",
    "documented",
    "readme",
    "guide",
    "tutorial",
    "changelog",
    "howto",
];

#[derive(Debug, Default)]
pub struct Query {
    pub typed: String,
    pub words: Vec<Word>,
    pub terms: Vec<Term>,
    /// The parts of its words in their order, as indexes into the terms.
    pub sequence: Vec<usize>,
    /// All of its words in their order and in lower case, stop words too.
    pub phrase: Vec<String>,
}

#[derive(Debug)]
pub struct Word {
    pub text: String,
    /// The terms that a file must hold to hold the word, as indexes into the query's terms.
    pub needs: Vec<usize>,
}

#[derive(Debug)]
pub struct Term {
    pub text: String,
    pub weight: f32,
    /// What any word that holds the term has in it, whatever its case.
    pub clue: String,
    /// It stands for a whole word, not only for a part of one.
    pub is_whole: bool,
    pub is_in_title: bool,
}

impl Term {
    /// A stem's last letter may be the stemmer's own.
    pub fn clue_of(stem: &str) -> &str {
        let start = stem.strip_suffix(['i', 'e']);
        start.filter(|start| start.len() > 2).unwrap_or(stem)
    }
}

impl Query {
    pub fn parse(typed: &str) -> Query {
        let (title, body) = typed.trim().split_once('\n').unwrap_or((typed, ""));
        let title_weight = if body.is_empty() { 1.0 } else { TITLE_WEIGHT };
        let telling = placed_words(title, body).filter(|(word, _)| !text::is_stop_word(word));
        let mut query = Query::of_words(telling, title_weight);
        if query.words.is_empty() {
            query = Query::of_words(placed_words(title, body), title_weight);
        }
        let phrase = text::words(typed)
            .take(MAX_WORDS * 2)
            .map(str::to_lowercase)
            .collect();
        Query {
            typed: typed.to_owned(),
            phrase,
            ..query
        }
    }

    pub fn has_term(&self, text: &str) -> bool {
        self.terms.iter().any(|term| term.text == text)
    }

    pub fn is_short(&self) -> bool {
        self.words.len() <= SHORT_WORDS
    }

    pub fn is_about_docs(&self) -> bool {
        self.is_short()
            && self
                .phrase
                .iter()
                .any(|word| DOC_WORDS.contains(&word.as_str()))
    }

    fn of_words<'a>(words: impl Iterator<Item = (&'a str, bool)>, title_weight: f32) -> Query {
        let mut query = Query::default();
        let mut tokeniser = Tokeniser::default();
        for (word, is_in_title) in words {
            if query.words.len() == MAX_WORDS {
                break;
            }
            let terms = tokeniser.terms_of_word(word).into_iter().take(MAX_WORDS);
            let mut needs: Vec<usize> = terms.map(|term| query.term_index(term)).collect();
            for &number in &needs {
                query.terms[number].weight += if is_in_title { title_weight } else { 1.0 };
                query.terms[number].is_in_title |= is_in_title;
            }
            let is_compound = needs.len() > 1 && !word.starts_with(text::is_unspaced);
            query.sequence.extend(&needs[usize::from(is_compound)..]);
            if is_compound {
                // Underscores may stand anywhere in the whole, so only its longest part is a sure
                // clue.
                let clues = needs[1..].iter().map(|&part| &query.terms[part].clue);
                query.terms[needs[0]].clue = clues
                    .max_by_key(|clue| clue.len())
                    .cloned()
                    .unwrap_or_default();
                needs.truncate(1);
            }
            for &number in &needs {
                query.terms[number].is_whole = true;
            }
            if !needs.is_empty() && query.words.iter().all(|earlier| earlier.needs != needs) {
                query.words.push(Word {
                    text: word.to_owned(),
                    needs,
                });
            }
        }
        for term in &mut query.terms {
            term.weight *= (REPEAT_SATURATION + 1.0) / (REPEAT_SATURATION + term.weight);
        }
        query
    }

    /// For each term of the query, whether `text` holds it.
    pub fn terms_in(&self, text: &str, tokeniser: &mut Tokeniser) -> Vec<bool> {
        let mut held = vec![false; self.terms.len()];
        tokeniser.for_each_term(text, |found| {
            if let Some(number) = self.terms.iter().position(|term| term.text == found) {
                held[number] = true;
            }
        });
        held
    }

    /// Adds the term if it is new.
    fn term_index(&mut self, text: String) -> usize {
        if let Some(number) = self.terms.iter().position(|term| term.text == text) {
            return number;
        }
        let clue = Term::clue_of(&text).to_owned();
        self.terms.push(Term {
            text,
            weight: 0.0,
            clue,
            is_whole: false,
            is_in_title: false,
        });
        self.terms.len() - 1
    }
}

/// Each word, and whether it is in the title.
fn placed_words<'a>(title: &'a str, body: &'a str) -> impl Iterator<Item = (&'a str, bool)> {
    let in_title = text::words(title).map(|word| (word, true));
    let in_body = text::words(body).map(|word| (word, false));
    in_title.chain(in_body)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terms(typed: &str) -> Vec<(String, f32)> {
        Query::parse(typed)
            .terms
            .into_iter()
            .map(|term| (term.text, term.weight))
            .collect()
    }

    #[test]
    fn the_title_weighs_more_and_stop_words_go() {
        assert_eq!(
            terms("The card\nis a lost card"),
            [
                ("card".to_owned(), 4.0 * (8.0 / 11.0)),
                ("lost".to_owned(), 1.0)
            ]
        );
    }

    #[test]
    fn a_query_of_stop_words_alone_is_taken_as_typed() {
        assert_eq!(terms("once"), [("onc".to_owned(), 1.0)]);
    }
}
