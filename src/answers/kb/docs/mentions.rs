//! What in a document could be the name of a path or a symbol.

use percent_encoding::percent_decode_str;
use serde::Serialize;

use crate::lang::{self, Symbol};
use crate::repo::RepoPath;
use crate::text::{self, is_listed};

/// With one of these, a sentence may speak of what is gone, is not to be, or is only an example.
const HEDGES: &str = "no not never don t avoid instead without was were formerly former previously \
    old legacy deprecated removed deleted renamed replaced replaces moved migrated dropped retired \
    example examples eg like create creates new generate generates generated if";
const MIN_SYMBOL_BYTES: usize = 3;
const MAX_NAME_BYTES: usize = 300;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum MentionKind {
    Path,
    Symbol,
}

pub struct Mention {
    pub kind: MentionKind,
    pub name: String,
    pub line: u32,
    /// It can only be a name, and its sentence takes it to be there.
    pub is_plain_claim: bool,
    pub setting: Setting,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Setting {
    Prose,
    /// Between backticks.
    Span,
    /// In a block of code, whose names may be made up.
    Block,
}

struct Reader {
    mentions: Vec<Mention>,
    line: u32,
    is_hedged: bool,
}

pub fn in_text(text: &str) -> Vec<Mention> {
    let mut reader = Reader {
        mentions: Vec::new(),
        line: 0,
        is_hedged: false,
    };
    let mut is_fenced = false;
    for line in text.lines() {
        reader.line += 1;
        if line.trim_start().starts_with("```") || line.trim_start().starts_with("~~~") {
            is_fenced = !is_fenced;
        } else if is_fenced {
            reader.is_hedged = is_hedged(line);
            reader.read(line, Setting::Block);
        } else {
            for sentence in sentences(line) {
                reader.read_sentence(sentence);
            }
        }
    }
    reader.mentions
}

fn sentences(line: &str) -> Vec<&str> {
    let mut sentences = Vec::new();
    let mut start = 0;
    let mut is_in_span = false;
    for (at, c) in line.char_indices() {
        is_in_span ^= c == '`';
        if c == ' ' && !is_in_span && line[..at].ends_with('.') && !line[..at].ends_with("e.g.") {
            sentences.push(&line[start..at]);
            start = at;
        }
    }
    sentences.push(&line[start..]);
    sentences
}

fn is_hedged(sentence: &str) -> bool {
    let prose = sentence
        .split('`')
        .step_by(2)
        .collect::<Vec<_>>()
        .join(" ")
        .to_lowercase();
    let prose = prose.replace("e.g.", "eg").replace("such as", "like");
    let mut words = prose
        .split_whitespace()
        .filter(|it| !it.contains('/'))
        .flat_map(text::words);
    words.any(|word| is_listed(word, HEDGES))
}

impl Reader {
    fn read_sentence(&mut self, sentence: &str) {
        self.is_hedged = is_hedged(sentence);
        for (number, piece) in sentence.split('`').enumerate() {
            let setting = if number % 2 == 1 {
                Setting::Span
            } else {
                Setting::Prose
            };
            self.read(piece, setting);
        }
    }

    fn read(&mut self, piece: &str, setting: Setting) {
        // Some frameworks put brackets into the names of folders.
        let is_one_path = setting == Setting::Span
            && piece.contains('/')
            && !piece.contains(['=', ',', '"', '\'']);
        if is_one_path && piece.contains([' ', '(', '[']) {
            self.add_path(piece, setting);
        }
        let tokens =
            piece.split(|c: char| c.is_whitespace() || "\"'`,;=|[]，。、；：（）「」".contains(c));
        for token in tokens.filter(|it| it.len() <= MAX_NAME_BYTES && !it.contains("://")) {
            for part in token.split(['(', ')']) {
                self.add_path(part, setting);
            }
            // As in `src/a.py:name`, and in the id of a test.
            let after_path = token
                .rsplit_once('/')
                .map(|(_, name)| name.split_once(':').unwrap_or_default().1);
            self.add_symbols(after_path.unwrap_or(token), piece, setting);
        }
    }

    fn add_path(&mut self, written: &str, setting: Setting) {
        let slashed = percent_decode_str(written)
            .decode_utf8_lossy()
            .replace('\\', "/");
        let is_named_as_a_file = setting == Setting::Span
            && written.starts_with(char::is_uppercase)
            && written.ends_with("file");
        let Some(path) = as_path(&slashed).or(is_named_as_a_file.then_some(written)) else {
            return;
        };
        let has_folder = path
            .trim_start_matches("./")
            .trim_end_matches('/')
            .contains('/');
        let has_extension = extension_of(path).is_some();
        let is_plain = match setting {
            Setting::Span => has_folder,
            Setting::Prose | Setting::Block => has_folder && has_extension,
        };
        self.add(MentionKind::Path, path, setting, is_plain);
    }

    fn add_symbols(&mut self, token: &str, piece: &str, setting: Setting) {
        let bare = token.trim_matches(['.', '(', ')', ':', '*']);
        let is_source_file = RepoPath::new(bare).is_some_and(|it| lang::family(&it).is_some());
        if is_source_file {
            return;
        }
        for word in text::words(token).filter(|it| it.len() >= MIN_SYMBOL_BYTES) {
            let is_called = setting != Setting::Block && token.contains(&format!("{word}("));
            let is_shaped = text::is_code_shaped(word);
            let is_alone = setting == Setting::Span && !piece.contains(' ');
            let is_local = ["const", "let", "var"]
                .iter()
                .any(|it| piece.contains(&format!("{it} {word} ")));
            if (is_called || is_shaped || is_alone) && !is_local {
                let is_plain = (is_alone && (is_shaped || is_called))
                    || (setting == Setting::Prose && is_called && is_shaped);
                self.add(MentionKind::Symbol, word, setting, is_plain);
            }
        }
        // Another type may have a member of that name.
        let dotted = Symbol::dotted(bare.split('(').next().unwrap_or_default());
        if let Some((owner, member)) = dotted.split_once('.')
            && setting == Setting::Span
            && owner.starts_with(char::is_uppercase)
            && [owner, member].iter().all(|&it| text::words(it).eq([it]))
        {
            self.add(MentionKind::Symbol, &dotted, setting, true);
        }
    }

    fn add(&mut self, kind: MentionKind, name: &str, setting: Setting, is_plain: bool) {
        self.mentions.push(Mention {
            kind,
            name: name.to_owned(),
            line: self.line,
            setting,
            is_plain_claim: is_plain && !self.is_hedged,
        });
    }
}

/// Without the marks around it or a place within it. Of a pattern, the folder that is fixed.
fn as_path(written: &str) -> Option<&str> {
    let bare = written
        .trim_start_matches(['*', '@'])
        .trim_end_matches(['.', ':', '!', '?']);
    let bare = if written.starts_with('*') {
        bare.trim_end_matches(['*', ':'])
    } else {
        bare
    };
    let mut path = bare.split([':', '#']).next()?;
    if let Some(open) = path.find(['*', '<', '{', '$', '…']).or(path.find("...")) {
        path = &path[..=path[..open].rfind('/')?];
    }
    let is_pattern_end =
        written.starts_with('*') && path.starts_with(['.', '/']) && !written.ends_with(['*', ':']);
    let is_path = path.contains('/') || extension_of(path).is_some();
    (is_path
        && !is_pattern_end
        && path.contains(char::is_alphabetic)
        && !path.starts_with(['~', '-']))
    .then_some(path)
}

fn extension_of(path: &str) -> Option<&str> {
    let (_, extension) = path.rsplit_once('.')?;
    let is_word = extension.bytes().all(|byte| byte.is_ascii_alphanumeric());
    (is_word && extension.starts_with(char::is_alphabetic)).then_some(extension)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A plain claim ends in `!`.
    fn named(kind: MentionKind, text: &str) -> Vec<String> {
        let mentions = in_text(text).into_iter().filter(|it| it.kind == kind);
        mentions
            .map(|it| it.name + if it.is_plain_claim { "!" } else { "" })
            .collect()
    }

    #[test]
    fn paths_are_read_however_they_are_written() {
        for (text, paths) in [
            ("See src/a.py.", &["src/a.py!"][..]),
            (
                "[it](./src/a.py#L3), **src/b.py**: `src/c.py:12`",
                &["./src/a.py!", "src/b.py!", "src/c.py!"],
            ),
            (
                "`src/old/**/*.ts` and `lib/<name>/x.rs`, `*.py`",
                &["src/old/!", "lib/"],
            ),
            (r"`src\a.py`", &["src/a.py!"]),
            ("请看 src/a.py。", &["src/a.py!"]),
            (
                "`a.py` and/or https://example.invalid/b.py",
                &["a.py", "and/or"],
            ),
            (
                "`src/a.py` was removed. Use `src/b.py`.",
                &["src/a.py", "src/b.py!"],
            ),
            ("Name it, e.g. `src/a.py`", &["e.g", "src/a.py"]),
        ] {
            assert_eq!(named(MentionKind::Path, text), paths, "{text}");
        }
    }

    #[test]
    fn a_symbol_is_a_plain_claim_only_where_it_is_marked_as_code() {
        for (text, symbols) in [
            (
                "`Cart.add_item` calls `total()`",
                &["Cart", "add_item!", "Cart.add_item!", "total!"][..],
            ),
            (
                "place_order() starts, on GitHub",
                &["place_order!", "GitHub"],
            ),
            ("```\nmy_helper(x)\n```", &["my_helper"]),
            ("`pytest -q` in `test_foo.py`", &[]),
        ] {
            assert_eq!(named(MentionKind::Symbol, text), symbols, "{text}");
        }
    }
}
