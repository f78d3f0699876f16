//! The words of a note that can only be about code: names, numbers and quoted text. A stamp keeps
//! the hashes of those that its code held.

use std::collections::HashSet;

use xxhash_rust::xxh3::xxh3_64;

use crate::text;

const HEX_DIGITS: usize = 6;
const MAX_MENTION_BYTES: usize = 80;
const MAX_MENTIONS: usize = 200;
const MIN_NAME_CHARS: usize = 3;
const QUOTES: [char; 3] = ['`', '"', '\''];
/// The last is what is left of `n't`.
const NEGATIONS: &str = "no not never without nor neither none nothing lacks only ignores skips t";
/// A capitalised word is denied only this soon after a negation. An identifier is anywhere in its
/// clause.
const NEGATED_WORDS: usize = 3;

#[derive(Debug, Clone, PartialEq)]
pub struct Mention<'a> {
    pub written: &'a str,
    form: Form,
    /// The note says that the code does not have it.
    pub is_denied: bool,
    /// Its code also had the word in another case or style, so that one is another thing.
    pub is_exact: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Form {
    Name,
    Number,
    /// Several words with marks between them, such as `X-Forwarded-For` or `/v1/users`.
    Phrase,
    /// An ordinary word, which is about the code only if that calls it or has it as a string.
    Word,
}

/// Some code, without its comments.
pub struct Code {
    text: String,
    /// As `spelling` gives them.
    words: HashSet<String>,
}

/// Each once, in order.
pub fn mentions_in(prose: &str) -> Vec<Mention<'_>> {
    let mut found: Vec<Mention> = Vec::new();
    let mut add = |written, form, is_denied| {
        let mention = Mention {
            written,
            form,
            is_denied,
            is_exact: false,
        };
        let is_new = found.iter().all(|it| it.written != written);
        if is_new && written.len() <= MAX_MENTION_BYTES && found.len() < MAX_MENTIONS {
            found.push(mention);
        }
    };
    for quoted in quotations(prose) {
        let mut words = text::words(quoted);
        match (words.next(), words.next()) {
            (Some(word), None) if is_number(word) => add(word, Form::Number, false),
            (Some(word), None) => add(word, Form::Name, false),
            (Some(_), Some(_)) => add(quoted, Form::Phrase, false),
            (None, _) => {}
        }
    }
    for clause in clauses(prose) {
        let is_negative = text::words(clause).any(is_negation);
        let mut since_negation = NEGATED_WORDS;
        let chunks = clause.split(|c: char| c.is_whitespace() || text::is_unspaced(c));
        for (place, chunk) in chunks.filter(|it| !it.is_empty()).enumerate() {
            let core = chunk.trim_matches(|c: char| !c.is_alphanumeric() && c != '_');
            let is_near = since_negation < NEGATED_WORDS;
            since_negation += 1;
            if is_compound(core) && is_number(core) {
                add(core, Form::Number, false);
                continue;
            }
            if is_compound(core) {
                add(
                    core,
                    Form::Phrase,
                    is_near && core.contains(char::is_uppercase),
                );
            }
            for word in text::words(core) {
                if is_negation(word) {
                    since_negation = 0;
                }
                let is_called = chunk.contains(&format!("{word}("));
                if let Some((written, form)) = classify(word, place == 0, is_called) {
                    let is_identifier =
                        is_called || text::is_code_shaped(word) || is_in_capitals(word);
                    let is_denied = is_near || (is_negative && is_identifier);
                    add(written, form, form == Form::Name && is_denied);
                }
            }
        }
    }
    found
}

fn clauses(prose: &str) -> impl Iterator<Item = &str> {
    let sentences = prose.split(['\n', ';', '。']);
    sentences
        .flat_map(|it| it.split(". "))
        .flat_map(|it| it.split(": "))
}

fn is_negation(word: &str) -> bool {
    text::is_listed(&word.to_lowercase(), NEGATIONS)
}

fn is_in_capitals(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && !word.contains(char::is_lowercase)
}

fn classify(word: &str, starts_sentence: bool, is_called: bool) -> Option<(&str, Form)> {
    if word.starts_with(|c: char| c.is_ascii_digit()) {
        // Without its unit, as in `30s`. Any code has a 0 or a 1.
        let number = word.trim_end_matches(|c: char| c.is_alphabetic());
        return (is_number(number) && !["0", "1"].contains(&number))
            .then_some((number, Form::Number));
    }
    if word.chars().count() < MIN_NAME_CHARS || (text::is_stop_word(word) && !is_called) {
        return None;
    }
    let is_capitalised = word.starts_with(char::is_uppercase);
    let is_name = is_called
        || text::is_code_shaped(word)
        || is_in_capitals(word)
        || (is_capitalised && !starts_sentence);
    Some((word, if is_name { Form::Name } else { Form::Word }))
}

/// The texts between pairs of quotes. An apostrophe opens none.
fn quotations(prose: &str) -> Vec<&str> {
    let mut found = Vec::new();
    let mut from = 0;
    while let Some(offset) = prose[from..].find(QUOTES) {
        let open = from + offset;
        from = open + 1;
        if prose[..open].ends_with(char::is_alphanumeric) {
            continue;
        }
        if let Some(length) = prose[from..].find(&prose[open..from]) {
            found.push(&prose[from..from + length]);
            from += length + 1;
        }
    }
    found
}

fn is_number(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
        && text
            .chars()
            .all(|c| c.is_ascii_digit() || "_,.".contains(c))
}

fn is_compound(text: &str) -> bool {
    text.contains(['-', '/', '.', ',']) && !text.contains(['(', '\''])
}

/// A name is the same in another case or style, and a number with other marks between its digits.
pub fn spelling(word: &str) -> String {
    word.replace(['_', ','], "").to_lowercase()
}

impl<'a> Mention<'a> {
    pub fn exactly(&self) -> Mention<'a> {
        Mention {
            is_exact: true,
            ..self.clone()
        }
    }

    pub fn hash(&self) -> String {
        let hashed = if self.is_exact {
            format!("={}", self.written)
        } else {
            spelling(self.written)
        };
        let hash = format!("{:016x}", xxh3_64(hashed.as_bytes()));
        hash[..HEX_DIGITS].to_owned()
    }

    /// `hashes` are run together, as a stamp has them.
    pub fn is_among(&self, hashes: &str) -> bool {
        let own = self.hash();
        let mut each = hashes.as_bytes().chunks(HEX_DIGITS);
        each.any(|hash| hash == own.as_bytes())
    }
}

impl Code {
    pub fn new(text: String) -> Code {
        let mut words = HashSet::new();
        for word in text::words(&text) {
            words.insert(spelling(word));
            if word.starts_with(|c: char| c.is_ascii_digit()) {
                words.insert(spelling(word.trim_end_matches(char::is_alphabetic)));
            }
        }
        Code { text, words }
    }

    /// Whether the note surely means something in this code.
    pub fn has(&self, mention: &Mention) -> bool {
        let written = mention.written;
        match mention.form {
            Form::Name | Form::Phrase => self.has_exactly(written),
            Form::Number => self.may_have(mention),
            Form::Word => {
                let is_quoted =
                    |quote: &char| self.text.contains(&format!("{quote}{written}{quote}"));
                QUOTES.iter().any(is_quoted) || self.has_exactly(&format!("{written}("))
            }
        }
    }

    /// The same in any spelling, so that a change of style contradicts nothing.
    pub fn may_have(&self, mention: &Mention) -> bool {
        let written = mention.written;
        if mention.form == Form::Phrase {
            return self.text.to_lowercase().contains(&written.to_lowercase());
        }
        if mention.is_exact || written.contains('.') {
            return self.has_exactly(written);
        }
        self.words.contains(&spelling(written))
    }

    pub fn has_another_spelling_of(&self, mention: &Mention) -> bool {
        let own = spelling(mention.written);
        let mut others = text::words(&self.text).filter(|&word| word != mention.written);
        mention.form == Form::Name && others.any(|word| spelling(word) == own)
    }

    fn has_exactly(&self, written: &str) -> bool {
        let is_word_char = |c: char| c.is_alphanumeric() || c == '_';
        let is_open_ended = written.ends_with(is_word_char);
        self.text.match_indices(written).any(|(at, _)| {
            let runs_on =
                is_open_ended && self.text[at + written.len()..].starts_with(is_word_char);
            !runs_on && !self.text[..at].ends_with(is_word_char)
        })
    }
}
