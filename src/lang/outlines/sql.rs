//! What a SQL file creates or alters, with the columns of its tables, in any dialect.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::{Kind, Outline, Symbol};

const NOT_COLUMNS: [&str; 11] = [
    "constraint",
    "primary",
    "foreign",
    "unique",
    "check",
    "key",
    "index",
    "fulltext",
    "spatial",
    "exclude",
    "like",
];
/// So many words may stand between `CREATE` and what it creates, as in MySQL's `DEFINER` clause.
const MAX_MODIFIERS: usize = 14;

#[derive(Clone, Copy)]
struct Word<'a> {
    text: &'a str,
    start: usize,
}

impl Word<'_> {
    fn is(&self, keyword: &str) -> bool {
        self.text.eq_ignore_ascii_case(keyword)
    }

    fn is_any(&self, keywords: &[&str]) -> bool {
        keywords.iter().any(|keyword| self.is(keyword))
    }

    fn name(&self) -> &str {
        self.text.trim_matches(['"', '`', '[', ']'])
    }
}

pub fn sql(text: &str) -> Vec<Symbol> {
    let (mut outline, words) = (Outline::new(text), words(text));
    // A routine's body holds statements of its own, so it lasts until the next definition or batch.
    let (mut is_in_routine, mut dollar_quote) = (false, None);
    let (mut is_in_package, mut delimiter, mut created) = (false, "", HashSet::new());
    for (at, word) in words.iter().enumerate() {
        let opens_a_line = || {
            text[..word.start]
                .trim_end_matches([' ', '\t'])
                .ends_with('\n')
        };
        if word.is("delimiter") && (word.start == 0 || opens_a_line()) {
            delimiter = words
                .get(at + 1)
                .map(|next| next.text)
                .filter(|it| it.starts_with('$'))
                .unwrap_or_default();
        }
        if word.text == delimiter {
            outline.end(0, word.start + delimiter.len());
            is_in_routine = false;
        } else if word.text.len() > 1 && word.text.starts_with('$') && word.text.ends_with('$') {
            dollar_quote = if dollar_quote == Some(word.text) {
                None
            } else {
                dollar_quote.or(Some(word.text))
            };
            is_in_routine &= dollar_quote.is_some();
        } else if dollar_quote.is_some() {
        } else if (word.text == ";" && !is_in_routine) || word.is_any(&["go", "delimiter"]) {
            outline.end(0, word.start + usize::from(word.text == ";"));
            (is_in_routine, is_in_package) = (false, false);
        } else if is_in_package && word.is_any(&["function", "procedure"]) && opens_a_line() {
            outline.start(
                1,
                words.get(at + 1).map_or("", Word::name),
                Kind::Function,
                word.start,
            );
        } else if let Some((kind, name)) = word
            .is_any(&["create", "alter"])
            .then(|| defined(&words[at + 1..]))
            .flatten()
        {
            let starts_a_line = text[..word.start].ends_with('\n');
            if is_in_routine && !starts_a_line {
                continue;
            }
            let (written, rest) = (words[at + 1 + name].name(), &words[at + 2 + name..]);
            let added = if word.is("alter") {
                added_columns(rest)
            } else {
                Vec::new()
            };
            // A dump follows each definition with its owner and its constraints, which would list
            // it many times.
            let is_repeated =
                !created.insert(written.to_lowercase()) && word.is("alter") && added.is_empty();
            is_in_package = words[at + 1..at + 1 + name]
                .iter()
                .any(|it| it.is("package"));
            is_in_routine = is_in_package
                || matches!(kind, Kind::Function | Kind::Trigger)
                    && has_inline_body(&words[at + 1..]);
            if is_repeated && !is_in_routine {
                outline.end(0, word.start);
                continue;
            }
            outline.start(0, written, kind, word.start);
            added
                .iter()
                .for_each(|column| outline.start(1, column.name(), Kind::Column, column.start));
            if kind == Kind::Table && word.is("create") {
                add_columns(&mut outline, rest);
            }
        }
    }
    outline.finish()
}

fn words(text: &str) -> Vec<Word<'_>> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r#"(?s)--[^\n]*|/\*[^!].*?\*/|'(?:[^'\\]|\\.)*'|"[^"\n]*"|`[^`\n]*`|\[[^\]\n]+\]|\$\w*\$|[\w#@]+|[(),;.]"#,
        )
        .expect("a valid pattern")
    });
    let all = WORD.find_iter(text).map(|found| Word {
        text: found.as_str(),
        start: found.start(),
    });
    all.filter(|word| !word.text.starts_with(['-', '/', '\'']))
        .collect()
}

/// The kind of thing that the words after `CREATE` define, and the position of its name without its
/// schema.
fn defined(words: &[Word]) -> Option<(Kind, usize)> {
    let mut modifiers = words
        .iter()
        .take(MAX_MODIFIERS)
        .take_while(|word| !word.is_any(&[";", "(", "on", "to", "column"]));
    let (at, kind) = modifiers
        .by_ref()
        .enumerate()
        .find_map(|(at, word)| Some((at, kind_of(word)?)))?;
    let is_filler =
        |word: &Word| word.is_any(&["if", "not", "exists", "only", "concurrently", "body"]);
    let mut name = at + 1 + words[at + 1..].iter().position(|word| !is_filler(word))?;
    while words.get(name + 1).is_some_and(|next| next.text == ".") && name + 2 < words.len() {
        name += 2;
    }
    (!words[name].is_any(&["on", "(", ";", ","])).then_some((kind, name))
}

fn kind_of(word: &Word) -> Option<Kind> {
    Some(match word.text.to_ascii_lowercase().as_str() {
        "table" => Kind::Table,
        "view" => Kind::View,
        "index" => Kind::Index,
        "trigger" => Kind::Trigger,
        "function" | "procedure" | "proc" | "aggregate" => Kind::Function,
        "type" | "domain" => Kind::Type,
        "sequence" => Kind::Variable,
        "schema" | "package" => Kind::Module,
        _ => return None,
    })
}

fn has_inline_body(words: &[Word]) -> bool {
    let first_statement = words
        .iter()
        .take_while(|word| word.text != ";" && !word.is("create"));
    first_statement
        .take(1000)
        .any(|word| word.is_any(&["begin", "declare", "is"]))
}

/// The columns that the rest of an `ALTER TABLE` adds.
fn added_columns<'a>(words: &[Word<'a>]) -> Vec<Word<'a>> {
    let end = words
        .iter()
        .position(|word| word.is_any(&[";", "go", "create", "alter"]))
        .unwrap_or(words.len());
    let clauses = words[..end].split(|word| word.is("add")).skip(1);
    let names = clauses.filter_map(|it| {
        it.iter()
            .find(|word| !word.is_any(&["column", "if", "not", "exists", "("]))
    });
    names
        .filter(|name| !name.is_any(&NOT_COLUMNS) && !name.is("default"))
        .copied()
        .collect()
}

fn add_columns(outline: &mut Outline, words: &[Word]) {
    let mut depth = 0;
    for pair in words.windows(2) {
        let (word, next) = (pair[0], pair[1]);
        depth += i32::from(word.text == "(") - i32::from(word.text == ")");
        if depth <= 0 || word.text == ";" || word.is("create") {
            return outline.end(1, word.start);
        }
        if depth == 1 && matches!(word.text, "(" | ",") {
            outline.end(1, word.start + 1);
            if !next.is_any(&NOT_COLUMNS) {
                outline.start(1, next.name(), Kind::Column, next.start);
            }
        }
    }
}
