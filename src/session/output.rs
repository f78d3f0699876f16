//! Reduces a call's output to the little that capture and nudges need. The text itself is never
//! kept.

use crate::text;

const CLOSING_BYTES: usize = 2000;
const TROUBLE_WORDS: [&str; 7] = [
    "fail", "failed", "failing", "failure", "failures", "error", "errors",
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Output {
    Empty,
    /// A pipe hides a test runner's exit code, but not its closing lines.
    ReportsFailure,
    Other,
}

impl Output {
    pub fn of(text: &str) -> Output {
        let closing = &text[text.floor_char_boundary(text.len().saturating_sub(CLOSING_BYTES))..];
        let words: Vec<&str> = text::words(closing).collect();
        if (0..words.len()).any(|at| tells_failure(&words, at)) {
            Output::ReportsFailure
        } else if text.trim().is_empty() {
            Output::Empty
        } else {
            Output::Other
        }
    }
}

/// `2 failed`, `Failures: 2` or a bare `FAILED`; not `0 failed`, nor the `failed; 3 ignored` after
/// it.
fn tells_failure(words: &[&str], at: usize) -> bool {
    let word = words[at];
    if !TROUBLE_WORDS.contains(&word.to_lowercase().as_str()) {
        return false;
    }
    let number_before = words[..at].last().and_then(|it| it.parse::<u32>().ok());
    let number_after = words.get(at + 1).and_then(|it| it.parse::<u32>().ok());
    match (number_before, number_after) {
        (Some(0), _) | (None, Some(0)) => false,
        (Some(_), Some(0)) => word.starts_with(char::is_lowercase) && word != "fail",
        (None, None) => word.starts_with("FAIL"),
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_runs_closing_lines_tell_whether_it_failed() {
        for failed in [
            "FAILED (failures=1)",
            "== 1 failed, 3 passed ==",
            "3 passed; 2 failed; 0 ignored",
            "Tests run: 4, Failures: 1",
            "FAIL\tpkg",
        ] {
            assert_eq!(Output::of(failed), Output::ReportsFailure, "{failed}");
        }
        for passed in [
            "ok. 3 passed; 0 failed; 2 ignored",
            "Tests run: 4, Failures: 0, Errors: 0",
            "# pass 3\n# fail 0",
            "handles error ... ok",
        ] {
            assert_eq!(Output::of(passed), Output::Other, "{passed}");
        }
    }
}
