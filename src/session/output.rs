//! Reduces a call's output to the little that capture and nudges need. The text itself is never
//! kept.

use crate::text;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Output {
    Empty,
    /// A pipe hides a test runner's exit code, but not its closing lines.
    ReportsFailure,
    Other,
}

impl Output {
    pub fn of(text: &str) -> Output {
        const CLOSING_BYTES: usize = 2000;
        let words: Vec<&str> = text::words(
            &text[text.floor_char_boundary(text.len().saturating_sub(CLOSING_BYTES))..],
        )
        .collect();
        let is_trouble = |word: &str| {
            [
                "fail", "failed", "failing", "failure", "failures", "error", "errors",
            ]
            .contains(&word.to_lowercase().as_str())
        };
        let number_at = |at: Option<usize>| words.get(at?)?.parse::<u32>().ok();
        // `2 failed`, `Failures: 2` or a bare `FAILED`; not `0 failed`, nor the `failed; 3 ignored`
        // after it.
        let tells_failure = |(at, word): (usize, &&str)| match (
            number_at(at.checked_sub(1)),
            number_at(Some(at + 1)),
        ) {
            (Some(0), _) => false,
            (before, Some(0)) => {
                before.is_some() && word.starts_with(char::is_lowercase) && *word != "fail"
            }
            (None, None) => word.starts_with("FAIL"),
            _ => true,
        };
        match words
            .iter()
            .enumerate()
            .filter(|(_, word)| is_trouble(word))
            .any(tells_failure)
        {
            true => Output::ReportsFailure,
            false if text.trim().is_empty() => Output::Empty,
            false => Output::Other,
        }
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
