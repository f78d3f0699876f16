//! Tells the comments that a compiler, a framework or a checker reads from those for people.

use crate::lang::Grammar;

const COMMENT_MARKS: [char; 7] = ['/', '*', '#', '-', '!', ' ', '\t'];

/// The parts of a comment that are directives.
pub fn directives_in<'a>(comment: &'a str, grammar: &Grammar) -> Vec<&'a str> {
    if comment.starts_with("#!/") {
        return vec![comment];
    }
    let mut found = Vec::new();
    for line in comment.lines() {
        let content = line.trim_start_matches(COMMENT_MARKS);
        if grammar.directives.iter().any(|it| content.starts_with(it)) {
            found.push(content);
        }
    }
    if grammar.annotates_in_comments && comment.starts_with("/**") {
        found.extend(annotations_in(comment));
    }
    found
}

/// Each `@Name` with its arguments, which may take several lines. Tags such as `@param` are prose.
fn annotations_in(comment: &str) -> Vec<&str> {
    let mut found = Vec::new();
    let mut rest = comment;
    while let Some(at) = rest.find('@') {
        let length = annotation_length(&rest[at..]);
        if rest[at + 1..].starts_with(char::is_uppercase) {
            found.push(&rest[at..at + length]);
        }
        rest = &rest[at + length..];
    }
    found
}

fn annotation_length(text: &str) -> usize {
    let mut depth = 0;
    for (at, c) in text.char_indices().skip(1) {
        match c {
            '(' => depth += 1,
            ')' if depth == 1 => return at + 1,
            ')' if depth > 1 => depth -= 1,
            _ if depth == 0 && !c.is_alphanumeric() && !"_\\".contains(c) => return at,
            _ => {}
        }
    }
    text.len()
}
