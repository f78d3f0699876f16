//! Some macros only wrap items, which the grammar would read as tokens. Their own text is blanked
//! out. It is found by indentation, as rustfmt leaves it.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::lang::grammar::blanked;

const MAX_MACROS: usize = 200;

/// Such as `cfg_net! { .. }`, which a crate defines for itself.
pub fn without_feature_macros(text: &str) -> Option<String> {
    unwrapped(text, is_feature_macro)
}

pub fn without_other_wrappers(text: &str) -> Option<String> {
    unwrapped(text, |name| !is_feature_macro(name))
}

fn is_feature_macro(name: &str) -> bool {
    name.starts_with("cfg_") && name != "cfg_if" && !name.contains("::")
}

fn unwrapped(text: &str, is_wanted: fn(&str) -> bool) -> Option<String> {
    static OPENER: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?m)^( *)((?:[[:word:]]+::)*(cfg_[[:word:]]+|pin_project|thread_local|lazy_static))! \{\r?$";
        Regex::new(pattern).expect("a valid pattern")
    });
    let mut edges = Vec::new();
    let openers = OPENER.captures_iter(text).filter(|it| is_wanted(&it[2]));
    for found in openers.take(MAX_MACROS) {
        let opener = found.get_match().range();
        let closing = format!("\n{}}}", &found[1]);
        let Some(distance) = text[opener.end..].find(&closing) else {
            continue;
        };
        let body = opener.end..opener.end + distance;
        match &found[3] {
            "cfg_if" => edges.extend(conditions(text, body.clone())),
            "lazy_static" => {
                let starts = text[body.clone()]
                    .match_indices("static ref ")
                    .map(|(at, _)| body.start + at);
                edges.extend(starts.map(|at| at + "static".len()..at + "static ref".len()));
            }
            _ => {}
        }
        edges.push(body.end..body.end + closing.len());
        edges.push(opener);
    }
    blanked(text, edges)
}

/// The lines that open and close the branches of a `cfg_if!`.
fn conditions(text: &str, body: Range<usize>) -> Vec<Range<usize>> {
    let mut lines = Vec::new();
    let mut start = body.start;
    let mut level = None;
    let mut is_in_condition = false;
    for line in text[body].split_inclusive('\n') {
        let code = line.trim();
        let indent = line.len() - line.trim_start().len();
        if !code.is_empty() && (is_in_condition || indent == *level.get_or_insert(indent)) {
            lines.push(start..start + line.len());
            is_in_condition = !code.ends_with(['{', '}']) && !code.starts_with("//");
        }
        start += line.len();
    }
    lines
}
