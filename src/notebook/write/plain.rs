//! Notes as plain lines, which need no quoting in a here-document. A client may ask the user before
//! it runs one that holds JSON.

use anyhow::{Result, bail};
use serde_json::{Map, Value, json};

use crate::notebook::LessonKind;
use crate::repo::PathFilter;
use crate::text;

#[derive(Clone, Copy, PartialEq)]
enum Key {
    Lesson(LessonKind),
    Flow,
    File,
    Id,
    AppliesTo,
    StatedBy,
    Symptom,
    Anchor,
    Step,
    Invariant,
    Aliases,
    Terms,
    Globs,
}

struct Line<'a> {
    text: &'a str,
    /// `None` in a fence.
    key: Option<Key>,
    value: &'a str,
    is_indented: bool,
    /// A blank line or a rule stands before it.
    is_set_off: bool,
}

/// One note, as far as it has been read.
#[derive(Default)]
struct Draft<'a> {
    spec: Map<String, Value>,
    head: Option<Key>,
    /// Those that a `file` line names.
    symbols: Vec<&'a str>,
    body: Vec<&'a str>,
    /// The last key, if its values follow as a list.
    open_list: Option<Key>,
}

/// Whether the text starts as JSON cannot.
pub fn is_plain(text: &str) -> bool {
    text.trim_start().starts_with(char::is_alphabetic)
}

/// The specs that the text stands for.
pub fn parse(text: &str) -> Result<Value> {
    let lines = lines_of(text);
    let mut specs = Vec::new();
    let mut draft = Draft::default();
    for (at, line) in lines.iter().enumerate() {
        // What is indented within a text is an example, of YAML perhaps.
        let is_example = line.is_indented && draft.has_body();
        match line.key.filter(|_| !is_example) {
            Some(key) if key.is_head() && draft.head.is_none() => draft.begin(key, line.value),
            Some(key) if key.is_head() && draft.ends_before(line, &lines[at + 1..])? => {
                specs.push(std::mem::take(&mut draft).finish());
                draft.begin(key, line.value);
            }
            Some(key) if draft.takes(key) => draft.set(key, line.value)?,
            _ => draft.add_text(line.text)?,
        }
    }
    specs.push(draft.finish());
    Ok(Value::from(specs))
}

fn lines_of(text: &str) -> Vec<Line<'_>> {
    let written = text.lines().map(str::trim_end);
    let written: Vec<&str> = written.skip_while(|it| it.is_empty()).collect();
    let first = written.first().copied().unwrap_or_default();
    let margin = &first[..first.len() - first.trim_start().len()];
    let mut lines = Vec::new();
    let mut is_fenced = false;
    let mut is_set_off = true;
    for line in written {
        let text = line.strip_prefix(margin).unwrap_or(line);
        is_fenced ^= text.trim_start().starts_with("```") && text.matches("```").count() == 1;
        let (key, value) = text.split_once([':', '：']).unwrap_or_default();
        lines.push(Line {
            text,
            key: Key::of(key).filter(|_| !is_fenced),
            value: value.trim(),
            is_indented: text.starts_with(char::is_whitespace),
            is_set_off,
        });
        is_set_off = text.is_empty() || text == "---";
    }
    lines
}

impl Key {
    /// `applies to`, `appliesTo` and `Applies-to` are one key.
    fn of(written: &str) -> Option<Key> {
        if written.trim_start().starts_with('-') {
            return None;
        }
        Some(
            match written.replace([' ', '-', '_'], "").to_lowercase().as_str() {
                "rule" => Key::Lesson(LessonKind::Rule),
                "trap" => Key::Lesson(LessonKind::Trap),
                "rationale" => Key::Lesson(LessonKind::Rationale),
                "bugcause" => Key::Lesson(LessonKind::BugCause),
                "absence" => Key::Lesson(LessonKind::Absence),
                "flow" => Key::Flow,
                "file" => Key::File,
                "id" => Key::Id,
                "appliesto" => Key::AppliesTo,
                "statedby" => Key::StatedBy,
                "symptom" | "symptoms" => Key::Symptom,
                "anchor" | "anchors" => Key::Anchor,
                "step" | "steps" => Key::Step,
                "invariant" | "invariants" => Key::Invariant,
                "alias" | "aliases" => Key::Aliases,
                "terms" => Key::Terms,
                "globs" => Key::Globs,
                _ => return None,
            },
        )
    }

    fn is_head(self) -> bool {
        matches!(self, Key::Lesson(_) | Key::Flow | Key::File)
    }

    fn gives_place(self) -> bool {
        matches!(
            self,
            Key::Id | Key::AppliesTo | Key::Anchor | Key::Step | Key::Terms
        )
    }
}

impl<'a> Draft<'a> {
    fn begin(&mut self, head: Key, value: &'a str) {
        self.head = Some(head);
        if head == Key::File {
            let path;
            (path, self.symbols) = path_and_symbols(value);
            self.put("type", "file-single");
            return self.put("path", path);
        }
        self.put("type", if head == Key::Flow { "flow" } else { "lesson" });
        if let Key::Lesson(kind) = head {
            self.put("kind", json!(kind));
        }
        self.put("title", value);
    }

    /// A sentence of the text may start as a note does: `Rule: …`, or `rationale: …`.
    fn ends_before(&self, line: &Line, rest: &[Line]) -> Result<bool> {
        let may_be_text = line.text.trim_start().starts_with(char::is_uppercase)
            || line.key == Some(Key::Lesson(LessonKind::Rationale));
        if may_be_text {
            let keys = rest.iter().filter_map(|it| it.key);
            let mut own_keys = keys.take_while(|it| !it.is_head());
            return Ok(self.has_place() && own_keys.any(Key::gives_place));
        }
        if line.key == Some(Key::File) && !line.is_set_off && self.head != Some(Key::File) {
            bail!(
                "`{}` stands inside a note. Write `anchor:` to tie that note to the file, indent the \
                 line if it is text, or put a blank line before it to start the file's own note",
                quoted(line.text)
            );
        }
        Ok(true)
    }

    fn has_place(&self) -> bool {
        let fields = ["id", "path", "appliesTo", "anchors", "steps", "scope"];
        fields.iter().any(|it| self.spec.contains_key(*it))
    }

    fn has_body(&self) -> bool {
        self.body.iter().any(|line| !line.is_empty())
    }

    fn takes(&self, key: Key) -> bool {
        match key {
            Key::Id => true,
            _ if key.is_head() || self.spec.is_empty() => false,
            Key::Step => self.head == Some(Key::Flow),
            Key::Terms | Key::Globs => self.head == Some(Key::Lesson(LessonKind::Absence)),
            _ => true,
        }
    }

    fn add_text(&mut self, line: &'a str) -> Result<()> {
        if let Some(key) = self.open_list
            && let Some(item) = line.trim_start().strip_prefix("- ")
        {
            self.set(key, item.trim())?;
            self.open_list = Some(key);
            return Ok(());
        }
        if self.head.is_none() && !line.is_empty() {
            bail!(
                "a note is JSON, or starts with a line such as `rule: TITLE`, `trap: TITLE`, `flow: \
                 TITLE` or `file: PATH`; `coldstart kb write` with no argument shows both forms"
            );
        }
        self.open_list = None;
        self.body.push(line);
        Ok(())
    }

    fn set(&mut self, key: Key, value: &str) -> Result<()> {
        self.open_list = value.is_empty().then_some(key);
        match key {
            _ if value.is_empty() => {}
            Key::Id => self.put("id", unquoted(value)),
            Key::StatedBy => self.put("statedBy", value.to_lowercase().replace("the ", "")),
            Key::AppliesTo => self.add("appliesTo", list(value).into_iter().flat_map(places)),
            Key::Aliases => self.add("identityAliases", list(value)),
            Key::Symptom => self.add("incidentAliases", [value]),
            Key::Invariant => self.add("invariants", [value]),
            Key::Anchor => self.add("anchors", anchors(value)),
            Key::Step => {
                let Some((place, role)) = value.split_once(": ") else {
                    bail!(
                        "`step: {}` lacks its role; write `step: PATH SYMBOL: what happens there`",
                        quoted(value)
                    );
                };
                let (path, symbols) = path_and_symbols(place);
                let step = json!({"path": path, "symbols": symbols, "role": role.trim()});
                self.add("steps", [step]);
                self.add("verified", [path]);
            }
            Key::Terms => self.add_to_scope("terms", value),
            Key::Globs => self.add_to_scope("globs", value),
            Key::Lesson(_) | Key::Flow | Key::File => {}
        }
        Ok(())
    }

    fn put(&mut self, field: &str, value: impl Into<Value>) {
        self.spec.insert(field.to_owned(), value.into());
    }

    fn add(&mut self, field: &str, items: impl IntoIterator<Item = impl Into<Value>>) {
        extend(self.spec.entry(field).or_insert(json!([])), items);
    }

    fn add_to_scope(&mut self, field: &str, value: &str) {
        let scope = self.spec.entry("scope").or_insert(json!({}));
        extend(&mut scope[field], list(value));
    }

    fn finish(self) -> Value {
        let body = self.body.join("\n");
        let body = body.trim().trim_end_matches("\n---").trim_end();
        let mut spec = Value::from(self.spec);
        if !self.symbols.is_empty() {
            let facets = self
                .symbols
                .iter()
                .map(|it| json!({"symbol": it, "detail": body}));
            spec["type"] = json!("file-hub");
            spec["facets"] = facets.collect();
        } else if !body.is_empty() {
            let is_lesson = spec["type"] == "lesson";
            spec[if is_lesson { "body" } else { "summary" }] = json!(body);
        }
        spec
    }
}

fn extend(list: &mut Value, items: impl IntoIterator<Item = impl Into<Value>>) {
    let mut all = list.as_array().cloned().unwrap_or_default();
    for item in items.into_iter().map(Into::into) {
        if !all.contains(&item) {
            all.push(item);
        }
    }
    *list = Value::from(all);
}

fn list(value: &str) -> Vec<&str> {
    let items = value.split(['，', '、']).flat_map(PathFilter::split);
    items.map(unquoted).filter(|it| !it.is_empty()).collect()
}

/// Blanks part places too, unless some word is only a piece of a name.
fn places(item: &str) -> Vec<&str> {
    let words: Vec<&str> = item.split_whitespace().map(unquoted).collect();
    let Some((last, others)) = words.split_last() else {
        return Vec::new();
    };
    let is_whole = |word: &&str| word.ends_with('/') || word.contains(['.', '*']);
    if others.iter().all(is_whole) && last.contains(['/', '.', '*']) {
        return words;
    }
    vec![item]
}

/// After a comma comes another symbol, or another file.
fn anchors(value: &str) -> Vec<Value> {
    let mut found: Vec<(&str, Vec<&str>)> = Vec::new();
    for item in PathFilter::split(value) {
        let (first, symbols) = path_and_symbols(item.trim());
        match found.last_mut() {
            _ if first.is_empty() => {}
            Some((_, known)) if !known.is_empty() && !first.contains('/') => {
                known.push(first);
                known.extend(symbols);
            }
            _ => found.push((first, symbols)),
        }
    }
    let anchors = found.into_iter();
    anchors
        .map(|(path, symbols)| json!({"path": path, "symbols": symbols}))
        .collect()
}

fn quoted(line: &str) -> String {
    text::clip(&text::redact(line), 80).into_owned()
}

/// A path with a blank in it is written in quotes.
fn path_and_symbols(value: &str) -> (&str, Vec<&str>) {
    let quoted = value
        .strip_prefix('"')
        .and_then(|rest| rest.split_once('"'));
    let (path, rest) = quoted.or(value.split_once(' ')).unwrap_or((value, ""));
    let symbols = rest.split([',', ' ']).map(unquoted);
    (
        unquoted(path),
        symbols.filter(|it| !it.is_empty()).collect(),
    )
}

fn unquoted(word: &str) -> &str {
    word.trim().trim_matches(['`', '"'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_sort_of_note_becomes_its_spec() {
        let text = "rule: Don't edit `lang/`\r\napplies to: lang/, *.{po,pot}\r\nstatedBy: the user\r\n\
            Rule: \"they\" are {generated}.\n\nReally: yes.\n\n\
            bug-cause: Slow\nIt is.\nsymptom: took 5s: too long\nanchor: \"a b.py\" A.b, c\n---\n\
            flow: Pay\nstep: a.rs A::b: sums: all\n\nfile: a.py f\nCents.\nfile: b.py\nEuros.\n\
            absence: No cache\nterms: redis, lru\nNone.";
        let expected = json!([
            {"type": "lesson", "kind": "rule", "title": "Don't edit `lang/`",
                "appliesTo": ["lang/", "*.{po,pot}"], "statedBy": "user",
                "body": "Rule: \"they\" are {generated}.\n\nReally: yes."},
            {"type": "lesson", "kind": "bug-cause", "title": "Slow", "body": "It is.",
                "incidentAliases": ["took 5s: too long"],
                "anchors": [{"path": "a b.py", "symbols": ["A.b", "c"]}]},
            {"type": "flow", "title": "Pay", "verified": ["a.rs"],
                "steps": [{"path": "a.rs", "symbols": ["A::b"], "role": "sums: all"}]},
            {"type": "file-hub", "path": "a.py", "facets": [{"symbol": "f", "detail": "Cents."}]},
            {"type": "file-single", "path": "b.py", "summary": "Euros."},
            {"type": "lesson", "kind": "absence", "title": "No cache", "body": "None.",
                "scope": {"terms": ["redis", "lru"]}},
        ]);
        assert_eq!(parse(text).unwrap(), expected);
    }

    #[test]
    fn what_only_looks_like_a_key_stays_in_the_text() {
        for body in [
            "It says:\n    with:\n      file: a.py\n      id: b\nSo.",
            "```\nid: intro\n\nrule: x\naliases: [a]\n```",
            "Never.\n\nrationale: it chokes.",
            "Step: one\nterms: none",
        ] {
            let expected = json!([{"type": "lesson", "kind": "rule", "title": "A",
                "appliesTo": ["."], "body": body}]);
            for text in [
                format!("rule: A\napplies to: .\n{body}"),
                format!("rule: A\n{body}\napplies to: ."),
            ] {
                assert_eq!(parse(&text).unwrap(), expected, "{text}");
            }
        }
    }

    #[test]
    fn keys_and_lists_may_be_spelt_in_the_usual_ways() {
        let text = "  id: a\n  Rule: A\n    Applies to：a/ *.b，my c/\n  Symptoms:\n  - d\n  - e\n  F.\n\
            Rationale: B\nanchors: a.py, b.py f, g, c/d.py\nG.";
        let expected = json!([
            {"id": "a", "type": "lesson", "kind": "rule", "title": "A", "body": "F.",
                "appliesTo": ["a/", "*.b", "my c/"], "incidentAliases": ["d", "e"]},
            {"type": "lesson", "kind": "rationale", "title": "B", "body": "G.", "anchors": [
                {"path": "a.py", "symbols": []}, {"path": "b.py", "symbols": ["f", "g"]},
                {"path": "c/d.py", "symbols": []}]},
        ]);
        assert_eq!(parse(text).unwrap(), expected);
        let moved = json!([{"id": "a", "appliesTo": ["b/"]}]);
        assert_eq!(parse("id: a\napplies to: b/\n").unwrap(), moved);
    }

    #[test]
    fn a_line_that_fits_nowhere_is_an_error() {
        for text in [
            "just words",
            "flow: A\nstep: a.py",
            "trap: A\nfile: a.py\nB.",
            "id: a\nB.",
        ] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
