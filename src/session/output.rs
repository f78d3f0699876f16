//! What a call printed, for as long as one hook runs. The text is never stored.

use std::sync::LazyLock;

use regex::Regex;

use crate::text;

/// An error stands near the start of a long output or near its end.
const KEPT_BYTES: usize = 24 << 10;
const CLOSING_BYTES: usize = 2000;
const TROUBLE_WORDS: [&str; 7] = [
    "fail", "failed", "failing", "failure", "failures", "error", "errors",
];
/// How shells, interpreters and build tools say that they could not start or go on.
const BREAKDOWNS: [&str; 16] = [
    "Traceback (most recent",
    "Error:",
    "error:",
    "ERROR:",
    "Exception:",
    "fatal:",
    "panic:",
    "npm error",
    "npm ERR!",
    "error[",
    "*** ",
    ": not found",
    "command not found",
    "No such file or directory",
    "No module named",
    "Permission denied",
];

static COLOURS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("\x1b\\[[0-9;]*[A-Za-z]").expect("a test runs it"));

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Output {
    /// `None` if the client does not say.
    text: Option<String>,
}

impl Output {
    pub fn of(printed: &str) -> Output {
        let mut text = printed.to_owned();
        if text.len() > 2 * KEPT_BYTES {
            let cut = text.floor_char_boundary(KEPT_BYTES)
                ..text.ceil_char_boundary(text.len() - KEPT_BYTES);
            text.replace_range(cut, "\n");
        }
        if text.contains('\x1b') {
            text = COLOURS.replace_all(&text, "").into_owned();
        }
        Output { text: Some(text) }
    }

    pub fn text(&self) -> &str {
        self.text.as_deref().unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.text.as_ref().is_some_and(|it| it.trim().is_empty())
    }

    /// A pipe hides a program's exit code, but not its closing lines.
    pub fn reports_failure(&self) -> bool {
        let words = self.closing_words();
        let closing = self.closing();
        (0..words.len()).any(|at| tells_failure(&words, at))
            || (!self.reports_passes() && BREAKDOWNS.iter().any(|it| closing.contains(it)))
    }

    /// For tests after which other programs have printed more.
    pub fn counts_failed_tests(&self) -> bool {
        let words: Vec<&str> = text::words(self.text()).collect();
        (0..words.len()).any(|at| words[at].starts_with("fail") && tells_failure(&words, at))
    }

    /// Whether some tests ran and passed, whatever became of others.
    pub fn reports_passes(&self) -> bool {
        let words = self.closing_words();
        let counts_passes = words.windows(2).any(|pair| match pair {
            [number, "passed" | "passing"] | ["pass", number] => {
                number.parse().is_ok_and(|it: u32| it > 0)
            }
            _ => false,
        });
        let mut lines = self.closing().lines();
        counts_passes
            || lines.any(|line| {
                line == "OK" || ["OK (", "ok  \t"].iter().any(|it| line.starts_with(it))
            })
    }

    /// Whether it is a test's own verdict on the code, and not a fault in how it was run.
    pub fn reports_assertion(&self) -> bool {
        let marks = [
            "AssertionError",
            "assert ",
            "assertion ",
            "--- FAIL",
            "Expected",
            "expected",
        ];
        marks.iter().any(|it| self.text().contains(it))
    }

    fn closing(&self) -> &str {
        let text = self.text();
        &text[text.floor_char_boundary(text.len().saturating_sub(CLOSING_BYTES))..]
    }

    fn closing_words(&self) -> Vec<&str> {
        text::words(self.closing()).collect()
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
            "\x1b[31m2 failed\x1b[0m",
            "bash: pytest: command not found",
        ] {
            assert!(Output::of(failed).reports_failure(), "{failed}");
        }
        for passed in [
            "ok. 3 passed; 0 failed; 2 ignored",
            "Tests run: 4, Failures: 0, Errors: 0",
            "# pass 3\n# fail 0",
            "handles error ... ok",
            "ValueError: logged\n3 passed",
        ] {
            assert!(!Output::of(passed).reports_failure(), "{passed}");
        }
    }
}
