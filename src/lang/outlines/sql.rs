//! What a SQL file creates or alters, with the columns of its tables, in any dialect.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::{Kind, OutlineBuilder, Symbol};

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
/// What may stand between the kind of thing that is created and its name.
const FILLERS: [&str; 6] = ["if", "not", "exists", "only", "concurrently", "body"];

#[derive(Clone, Copy)]
struct SqlWord<'a> {
    text: &'a str,
    start: usize,
}

impl SqlWord<'_> {
    fn is(&self, keyword: &str) -> bool {
        self.text.eq_ignore_ascii_case(keyword)
    }

    fn is_any(&self, keywords: &[&str]) -> bool {
        keywords.iter().any(|keyword| self.is(keyword))
    }

    fn name(&self) -> &str {
        self.text.trim_matches(['"', '`', '[', ']'])
    }

    /// Such as `$$` or `$body$`.
    fn is_dollar_quote(&self) -> bool {
        self.text.len() > 1 && self.text.starts_with('$') && self.text.ends_with('$')
    }
}

pub fn sql(text: &str) -> Vec<Symbol> {
    let mut scan = SqlScan {
        text,
        outline: OutlineBuilder::new(text),
        is_in_routine: false,
        is_in_package: false,
        dollar_quote: None,
        delimiter: "",
        created: HashSet::new(),
    };
    let words = words(text);
    for (at, &word) in words.iter().enumerate() {
        scan.read(word, &words[at + 1..]);
    }
    scan.outline.finish()
}

struct SqlScan<'a> {
    text: &'a str,
    outline: OutlineBuilder<'a>,
    /// A routine's body holds statements of its own, so it lasts until the next definition or
    /// batch.
    is_in_routine: bool,
    is_in_package: bool,
    /// The one that is open.
    dollar_quote: Option<&'a str>,
    /// What a `DELIMITER` line has set, if it could be taken for a dollar quote.
    delimiter: &'a str,
    /// The names so far, in lower case.
    created: HashSet<String>,
}

impl<'a> SqlScan<'a> {
    fn read(&mut self, word: SqlWord<'a>, later: &[SqlWord<'a>]) {
        if word.is("delimiter") && (word.start == 0 || self.opens_a_line(word)) {
            self.delimiter = match later.first() {
                Some(next) if next.text.starts_with('$') => next.text,
                _ => "",
            };
        }
        if word.text == self.delimiter {
            self.outline.end(0, word.start + self.delimiter.len());
            self.is_in_routine = false;
        } else if word.is_dollar_quote() {
            if self.dollar_quote == Some(word.text) {
                self.dollar_quote = None;
                self.is_in_routine = false;
            } else if self.dollar_quote.is_none() {
                self.dollar_quote = Some(word.text);
            }
        } else if self.dollar_quote.is_none() {
            self.read_unquoted(word, later);
        }
    }

    fn read_unquoted(&mut self, word: SqlWord, later: &[SqlWord]) {
        let is_semicolon = word.text == ";";
        if (is_semicolon && !self.is_in_routine) || word.is_any(&["go", "delimiter"]) {
            self.outline.end(0, word.start + usize::from(is_semicolon));
            self.is_in_routine = false;
            self.is_in_package = false;
        } else if self.is_in_package
            && word.is_any(&["function", "procedure"])
            && self.opens_a_line(word)
        {
            let name = later.first().map_or("", SqlWord::name);
            self.outline.start(1, name, Kind::Function, word.start);
        } else if word.is_any(&["create", "alter"]) {
            self.read_definition(word, later);
        }
    }

    fn read_definition(&mut self, verb: SqlWord, later: &[SqlWord]) {
        let Some((kind, name_at)) = defined(later) else {
            return;
        };
        let is_at_the_margin = self.text[..verb.start].ends_with('\n');
        if self.is_in_routine && !is_at_the_margin {
            return;
        }
        let name = later[name_at].name();
        let rest = &later[name_at + 1..];
        let added = if verb.is("alter") {
            added_columns(rest)
        } else {
            Vec::new()
        };
        let is_new = self.created.insert(name.to_lowercase());
        self.is_in_package = later[..name_at].iter().any(|it| it.is("package"));
        self.is_in_routine = self.is_in_package
            || (matches!(kind, Kind::Function | Kind::Trigger) && has_inline_body(later));
        // A dump follows each definition with its owner and its constraints, which would list it
        // many times.
        let is_repeated = !is_new && verb.is("alter") && added.is_empty();
        if is_repeated && !self.is_in_routine {
            self.outline.end(0, verb.start);
            return;
        }
        self.outline.start(0, name, kind, verb.start);
        for column in &added {
            self.outline
                .start(1, column.name(), Kind::Column, column.start);
        }
        if kind == Kind::Table && verb.is("create") {
            add_columns(&mut self.outline, rest);
        }
    }

    fn opens_a_line(&self, word: SqlWord) -> bool {
        let before = self.text[..word.start].trim_end_matches([' ', '\t']);
        before.ends_with('\n')
    }
}

fn words(text: &str) -> Vec<SqlWord<'_>> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(concat!(
            r"(?s)--[^\n]*|/\*[^!].*?\*/|'(?:[^'\\]|\\.)*'",
            r#"|"[^"\n]*"|`[^`\n]*`|\[[^\]\n]+\]"#,
            r"|\$\w*\$|[\w#@]+|[(),;.]",
        ))
        .expect("a valid pattern")
    });
    let all = WORD.find_iter(text).map(|found| SqlWord {
        text: found.as_str(),
        start: found.start(),
    });
    all.filter(|word| !word.text.starts_with(['-', '/', '\'']))
        .collect()
}

/// The kind of thing that the words after `CREATE` define, and the position of its name without its
/// schema.
fn defined(words: &[SqlWord]) -> Option<(Kind, usize)> {
    let modifiers = words
        .iter()
        .take(MAX_MODIFIERS)
        .take_while(|word| !word.is_any(&[";", "(", "on", "to", "column"]));
    let (at, kind) = modifiers
        .enumerate()
        .find_map(|(at, word)| Some((at, kind_of(word)?)))?;
    let mut name = at
        + 1
        + words[at + 1..]
            .iter()
            .position(|word| !word.is_any(&FILLERS))?;
    while words.get(name + 1).is_some_and(|next| next.text == ".") && name + 2 < words.len() {
        name += 2;
    }
    (!words[name].is_any(&["on", "(", ";", ","])).then_some((kind, name))
}

fn kind_of(word: &SqlWord) -> Option<Kind> {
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

fn has_inline_body(words: &[SqlWord]) -> bool {
    let first_statement = words
        .iter()
        .take_while(|word| word.text != ";" && !word.is("create"));
    first_statement
        .take(1000)
        .any(|word| word.is_any(&["begin", "declare", "is"]))
}

/// The columns that the rest of an `ALTER TABLE` adds.
fn added_columns<'a>(words: &[SqlWord<'a>]) -> Vec<SqlWord<'a>> {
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

fn add_columns(outline: &mut OutlineBuilder, words: &[SqlWord]) {
    let mut depth = 0;
    for (word, next) in words.iter().zip(words.iter().skip(1)) {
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
