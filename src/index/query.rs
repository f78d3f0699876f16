//! A query as words, which are what the page reports on, and weighted terms, which are what is scored.

use crate::text::{self, Tokeniser};

/// The first line of a long text is its title, and says the most.
const TITLE_WEIGHT: f32 = 3.0;
/// A term that a text repeats matters more, but less and less so (BM25's k3).
const REPEAT_SATURATION: f32 = 7.0;
/// Bounds the work that a pasted log can cause. Later words are left out.
const MAX_WORDS: usize = 400;

#[derive(Debug, Default)]
pub struct Query {
    pub words: Vec<Word>,
    pub terms: Vec<Term>,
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
}

impl Query {
    pub fn parse(typed: &str) -> Query {
        let (title, body) = typed.trim().split_once('\n').unwrap_or((typed, ""));
        let title_weight = if body.is_empty() { 1.0 } else { TITLE_WEIGHT };
        let weighted =
            || text::words(title).map(|word| (word, title_weight)).chain(text::words(body).map(|word| (word, 1.0)));
        let telling = Query::of_words(weighted().filter(|(word, _)| !text::is_stop_word(word)));
        if telling.words.is_empty() { Query::of_words(weighted()) } else { telling }
    }

    fn of_words<'a>(words: impl Iterator<Item = (&'a str, f32)>) -> Query {
        let mut query = Query::default();
        let mut tokeniser = Tokeniser::default();
        for (word, weight) in words {
            if query.words.len() == MAX_WORDS {
                break;
            }
            let terms = tokeniser.terms_of_word(word).into_iter().take(MAX_WORDS);
            let mut needs: Vec<usize> = terms.map(|term| query.term_index(term, weight)).collect();
            if !word.starts_with(text::is_unspaced) {
                needs.truncate(1);
            }
            if !needs.is_empty() && query.words.iter().all(|earlier| earlier.needs != needs) {
                query.words.push(Word { text: word.to_owned(), needs });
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
            self.terms.iter().position(|term| term.text == found).into_iter().for_each(|at| held[at] = true)
        });
        held
    }

    fn term_index(&mut self, text: String, weight: f32) -> usize {
        let at = self.terms.iter().position(|term| term.text == text).unwrap_or_else(|| {
            self.terms.push(Term { text, weight: 0.0 });
            self.terms.len() - 1
        });
        self.terms[at].weight += weight;
        at
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terms(typed: &str) -> Vec<(String, f32)> {
        Query::parse(typed).terms.into_iter().map(|term| (term.text, term.weight)).collect()
    }

    #[test]
    fn the_title_weighs_more_and_stop_words_go() {
        assert_eq!(
            terms("The card\nis a lost card"),
            [("card".to_owned(), 4.0 * (8.0 / 11.0)), ("lost".to_owned(), 1.0)]
        );
    }

    #[test]
    fn a_query_of_stop_words_alone_is_taken_as_typed() {
        assert_eq!(terms("once"), [("onc".to_owned(), 1.0)]);
    }
}
