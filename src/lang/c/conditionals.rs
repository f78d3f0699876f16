//! Grammars read `#if` only around whole statements and declarations. Elsewhere, one branch has to
//! stand for all.

use std::ops::Range;

/// An `#if` whose `#endif` is still to come.
struct Group {
    /// The lines of `#if`, `#elif` and `#else`.
    directives: Vec<Range<usize>>,
    /// How many brackets were open before it, and after its first branch.
    depth: isize,
    depth_after_first: Option<isize>,
    is_whole: bool,
}

/// The directives that cut through a statement or a declaration, and all but the first of their
/// branches.
pub fn breaking_the_syntax(text: &str) -> Vec<Range<usize>> {
    let mut scan = ConditionalScan {
        open: Vec::new(),
        cut: Vec::new(),
        depth: 0,
        last_mark: b';',
    };
    let mut is_in_comment = false;
    for span in logical_lines(text) {
        let line = text[span.clone()].trim_start();
        let directive = if is_in_comment {
            None
        } else {
            line.strip_prefix('#')
        };
        let code = code_of(line, &mut is_in_comment);
        match directive.map(str::trim_start) {
            None => scan.read_code(line, span.start, &code),
            Some(name) if name.starts_with("if") => scan.open_group(span),
            Some(name) if name.starts_with("el") => scan.end_branch(span),
            Some(name) if name.starts_with("endif") => scan.close_group(span),
            Some(_) => {}
        }
    }
    scan.cut
}

struct ConditionalScan {
    open: Vec<Group>,
    cut: Vec<Range<usize>>,
    /// How many brackets are open.
    depth: isize,
    /// The latest byte of code.
    last_mark: u8,
}

impl ConditionalScan {
    fn read_code(&mut self, line: &str, start: usize, code: &[u8]) {
        // A branch that starts with `else` continues a statement.
        if let Some(group) = self.open.last_mut()
            && group.directives.last().is_some_and(|it| it.end == start)
            && line.starts_with("else")
        {
            group.is_whole = false;
        }
        for &mark in code {
            match mark {
                b'{' | b'(' => self.depth += 1,
                b'}' | b')' => self.depth -= 1,
                _ => {}
            }
            self.last_mark = mark;
        }
    }

    fn is_between_statements(&self) -> bool {
        matches!(self.last_mark, b';' | b'{' | b'}')
    }

    fn open_group(&mut self, directive: Range<usize>) {
        // A colon ends a label.
        let is_whole = self.is_between_statements() || self.last_mark == b':';
        if is_whole {
            self.last_mark = b';';
        }
        self.open.push(Group {
            directives: vec![directive],
            depth: self.depth,
            depth_after_first: None,
            is_whole,
        });
    }

    fn end_branch(&mut self, directive: Range<usize>) {
        let is_between_statements = self.is_between_statements();
        let Some(group) = self.open.last_mut() else {
            return;
        };
        group.is_whole &= is_between_statements && self.depth == group.depth;
        group.depth_after_first.get_or_insert(self.depth);
        group.directives.push(directive);
        self.depth = group.depth;
    }

    fn close_group(&mut self, directive: Range<usize>) {
        let end = directive.end;
        self.end_branch(directive);
        let Some(group) = self.open.pop() else {
            return;
        };
        self.depth = group.depth_after_first.unwrap_or(group.depth);
        if !group.is_whole {
            self.cut.push(group.directives[0].clone());
            self.cut.push(group.directives[1].start..end);
        }
    }
}

/// A backslash joins a line to the next.
fn logical_lines(text: &str) -> Vec<Range<usize>> {
    let mut lines = Vec::new();
    let mut start = 0;
    let mut end = 0;
    for line in text.split_inclusive('\n') {
        end += line.len();
        if !line.trim_end().ends_with('\\') {
            lines.push(start..end);
            start = end;
        }
    }
    lines
}

/// The bytes of a line that are neither blank nor in a comment, each literal standing as its
/// opening quote.
fn code_of(line: &str, is_in_comment: &mut bool) -> Vec<u8> {
    let mut code = Vec::new();
    let mut quote = None;
    let mut rest = line.as_bytes();
    while let Some(&byte) = rest.first() {
        let mut taken = 1;
        match (rest, quote) {
            ([b'*', b'/', ..], _) if *is_in_comment => {
                *is_in_comment = false;
                taken = 2;
            }
            _ if *is_in_comment => {}
            ([b'\\', _, ..], Some(_)) => taken = 2,
            (_, Some(opener)) if byte == opener => quote = None,
            (_, Some(_)) => {}
            ([b'/', b'/', ..], _) => break,
            ([b'/', b'*', ..], _) => {
                *is_in_comment = true;
                taken = 2;
            }
            _ if byte.is_ascii_whitespace() => {}
            _ => {
                quote = matches!(byte, b'"' | b'\'').then_some(byte);
                code.push(byte);
            }
        }
        rest = &rest[taken..];
    }
    code
}
