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
    let (mut open, mut cut): (Vec<Group>, _) = (Vec::new(), Vec::new());
    let (mut depth, mut last_mark, mut is_in_comment) = (0, b';', false);
    for span in logical_lines(text) {
        let line = text[span.clone()].trim_start();
        let Some(directive) = line
            .strip_prefix('#')
            .filter(|_| !is_in_comment)
            .map(str::trim_start)
        else {
            let is_first_in_branch = open
                .last()
                .and_then(|it| it.directives.last())
                .is_some_and(|it| it.end == span.start);
            if let Some(group) = open
                .last_mut()
                .filter(|_| is_first_in_branch && line.starts_with("else"))
            {
                group.is_whole = false;
            }
            for mark in code_of(line, &mut is_in_comment) {
                depth += isize::from(matches!(mark, b'{' | b'('))
                    - isize::from(matches!(mark, b'}' | b')'));
                last_mark = mark;
            }
            continue;
        };
        code_of(line, &mut is_in_comment);
        let is_between_statements = matches!(last_mark, b';' | b'{' | b'}');
        if directive.starts_with("if") {
            // A colon ends a label.
            let is_whole = is_between_statements || last_mark == b':';
            last_mark = if is_whole { b';' } else { last_mark };
            open.push(Group {
                directives: vec![span],
                depth,
                depth_after_first: None,
                is_whole,
            });
        } else if let Some(group) = open
            .last_mut()
            .filter(|_| directive.starts_with("el") || directive.starts_with("endif"))
        {
            group.is_whole &= is_between_statements && depth == group.depth;
            let after_first = *group.depth_after_first.get_or_insert(depth);
            group.directives.push(span.clone());
            depth = group.depth;
            if let Some(group) = open.pop_if(|_| directive.starts_with("endif")) {
                depth = after_first;
                if !group.is_whole {
                    cut.extend([
                        group.directives[0].clone(),
                        group.directives[1].start..span.end,
                    ]);
                }
            }
        }
    }
    cut
}

/// A backslash joins a line to the next.
fn logical_lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    let (mut start, mut end) = (0, 0);
    text.split_inclusive('\n').filter_map(move |line| {
        end += line.len();
        (!line.trim_end().ends_with('\\')).then(|| std::mem::replace(&mut start, end)..end)
    })
}

/// The bytes of a line that are neither blank nor in a comment, each literal standing as its
/// opening quote.
fn code_of(line: &str, is_in_comment: &mut bool) -> Vec<u8> {
    let (mut code, mut quote, mut rest) = (Vec::new(), None, line.as_bytes());
    while let Some(&byte) = rest.first() {
        let mut taken = 1;
        match (rest, quote) {
            ([b'*', b'/', ..], _) if *is_in_comment => (*is_in_comment, taken) = (false, 2),
            _ if *is_in_comment => {}
            ([b'\\', _, ..], Some(_)) => taken = 2,
            (_, Some(opener)) => quote = quote.filter(|_| byte != opener),
            ([b'/', b'/', ..], _) => break,
            ([b'/', b'*', ..], _) => (*is_in_comment, taken) = (true, 2),
            _ if byte.is_ascii_whitespace() => {}
            _ => {
                quote = Some(byte).filter(|byte| matches!(byte, b'"' | b'\''));
                code.push(byte);
            }
        }
        rest = &rest[taken..];
    }
    code
}
