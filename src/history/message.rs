//! A commit's message as it may be kept and shown: without secrets, people's names or addresses.

use serde::{Deserialize, Serialize};

use super::people::{is_trailer, without_people};
use crate::text::{self, is_listed};

/// A message may have a whole log pasted into it.
const MESSAGE_BYTES: usize = 2000;
/// A secret that straddles the end is still seen whole.
const MASKED_BYTES: usize = 2 * MESSAGE_BYTES;
const EXPLANATION_BYTES: usize = 300;

const REVERT_WORDS: &str = "revert reverts reverted reverting";
const ROLLBACK_STARTS: [&str; 6] = [
    "rollback",
    "roll back",
    "rolled back",
    "backout",
    "back out",
    "backed out",
];
/// What is rolled back must be one of these.
const CHANGE_WORDS: &str = "change changes changeset previous upgrade update version pr";
const FORMAT_WORDS: &str = "format formats formatted formatting formatter reformat reformatted style \
    lint prettier rustfmt gofmt black isort";
const FIX_WORDS: &str = "fix fixes fixed fixing bug bugfix hotfix regression crash prevent \
    prevented avoid avoided workaround";
/// A fix of one of these mends no behaviour.
const CHORE_WORDS: &str = "typo typos spelling lint linter linting formatting style styling \
    whitespace indentation doc docs docstring comment comments test tests warning warnings ci merge \
    bump chore typing typings mypy pylint ruff eslint clippy";
const REASON_WORDS: &str = "because otherwise since cause causes caused causing avoid avoids \
    prevent prevents broke breaks broken fails failed instead must cannot due so regression";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CommitKind {
    Revert,
    Fix,
    #[default]
    Change,
}

pub struct Message {
    pub subject: String,
    pub body: String,
}

impl Message {
    pub(super) fn new(written: &str, author: &str) -> Message {
        let masked = text::redact(&written[..written.floor_char_boundary(MASKED_BYTES)]);
        let masked = masked.trim_start();
        let (subject, rest) = masked.split_once('\n').unwrap_or((masked, ""));
        let mut body = String::new();
        for line in rest.lines().filter(|line| !is_trailer(line)) {
            body += line.trim_end();
            body.push('\n');
        }
        let body = without_people(&body, author);
        Message {
            subject: text::one_line(&without_people(subject, author)),
            body: body[..body.floor_char_boundary(MESSAGE_BYTES)]
                .trim()
                .to_owned(),
        }
    }

    pub fn kind(&self) -> CommitKind {
        let subject = self.subject.to_lowercase();
        // The revert of a revert brings the change back.
        if subject.starts_with("reapply") || subject.starts_with("revert \"revert") {
            return CommitKind::Change;
        }
        let after_prefix = [": ", "] ", "-- "].map(|end| subject.split_once(end));
        let rests = after_prefix.into_iter().flatten().map(|(_, rest)| rest);
        let mut starts = rests.chain([subject.as_str()]);
        if starts.any(starts_with_revert) || self.body.starts_with("This reverts commit") {
            return CommitKind::Revert;
        }
        let has_any = |list| text::words(&subject).any(|word| is_listed(word, list));
        if has_any(FIX_WORDS) && !has_any(CHORE_WORDS) {
            CommitKind::Fix
        } else {
            CommitKind::Change
        }
    }

    pub fn is_about_formatting(&self) -> bool {
        text::words(&self.subject).any(|word| is_listed(&word.to_lowercase(), FORMAT_WORDS))
    }

    /// The part of the body that says why, on one line. A sentence that names `topic` is preferred.
    pub fn explanation(&self, topic: &str) -> String {
        let mut sentences = sentences(&self.body);
        sentences.retain(|it| !is_bookkeeping(it) && !self.subject.contains(it.as_str()));
        let mut start = 0;
        if sentences.iter().map(String::len).sum::<usize>() > EXPLANATION_BYTES {
            let names_topic = |it: &String| !topic.is_empty() && it.contains(topic);
            let best = sentences.iter().position(names_topic);
            start = best
                .or(sentences.iter().position(|it| gives_reason(it)))
                .unwrap_or(0);
            // A reason often refers to the sentence before it.
            if start > 0 && sentences[start - 1].len() + sentences[start].len() < EXPLANATION_BYTES
            {
                start -= 1;
            }
        }
        text::clip(&sentences[start..].join(" "), EXPLANATION_BYTES).into_owned()
    }
}

/// A feature may be called a revert or a rollback too.
fn starts_with_revert(text: &str) -> bool {
    let first = text::words(text).next().unwrap_or_default();
    if is_listed(first, REVERT_WORDS) {
        let is_label = text
            .split(' ')
            .nth(1)
            .is_some_and(|it| it.ends_with(':') && !it.starts_with(['"', '\'']));
        return !is_label || first != "revert" || text.starts_with("revert:");
    }
    let is_rollback = ROLLBACK_STARTS.iter().any(|it| text.starts_with(it));
    let is_id = |word: &str| word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_rollback && text::words(text).any(|word| is_listed(word, CHANGE_WORDS) || is_id(word))
}

/// Of the prose. Code, logs, headings and check boxes are left out.
fn sentences(body: &str) -> Vec<String> {
    let mut passages = vec![String::new()];
    let mut is_fenced = false;
    for line in body.lines() {
        let trimmed = line.trim();
        let is_fence = trimmed.starts_with("```");
        is_fenced ^= is_fence;
        let is_markup = ["# ", "##", "|", "<!--", "- [", "--"]
            .iter()
            .any(|it| trimmed.starts_with(it))
            || trimmed.split(' ').nth(1) == Some(":");
        let is_prose = !(is_fenced
            || is_fence
            || is_markup
            || line.starts_with(['\t'])
            || line.starts_with("    "));
        if !is_prose || trimmed.is_empty() || trimmed.starts_with(['*', '-']) {
            passages.push(String::new());
        }
        if is_prose && let Some(passage) = passages.last_mut() {
            passage.push(' ');
            passage.push_str(trimmed);
        }
    }
    let mut sentences = Vec::new();
    for passage in &passages {
        // A squash lists the subjects of its commits so, and those say what was done.
        if passage.starts_with(" * ") && !gives_reason(passage) {
            continue;
        }
        let parts = passage.split_inclusive(". ").map(text::one_line);
        sentences.extend(parts.filter(|it| !it.is_empty()));
    }
    sentences
}

/// It only points at a commit, a ticket or a page.
fn is_bookkeeping(sentence: &str) -> bool {
    let pieces = sentence.split(' ').filter(|it| !it.contains("://"));
    let words = pieces.flat_map(text::words);
    let mut telling = words.filter(|word| !word.bytes().any(|byte| byte.is_ascii_digit()));
    telling.all(|word| {
        let pointers = "this reverts commit cherry picked from fix fixes fixed close closes closed \
            resolves see also ref refs related to and issue pr thanks for the report review patch";
        is_listed(&word.to_lowercase(), pointers)
    })
}

fn gives_reason(sentence: &str) -> bool {
    text::words(sentence).any(|word| is_listed(&word.to_lowercase(), REASON_WORDS))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn message(text: &str) -> Message {
        Message::new(text, "Ada Example")
    }

    #[test]
    fn secrets_and_trailers_are_left_out() {
        let token = format!("ghp_{}", "aB3dE6gH9".repeat(4));
        assert_eq!(
            message(&format!("Drop {token}")).subject,
            "Drop ghp_[redacted]"
        );
        let signed =
            "Retry\r\n\r\nNote: twice.\r\n\r\nSigned-off-by: Bo\r\nReviewed By: cy\r\nCc: di\r\n";
        assert_eq!(message(signed).body, "Note: twice.");
    }

    #[test]
    fn reverts_and_fixes_are_told_from_other_changes() {
        for (written, kind) in [
            ("Revert \"Cache prices\"", CommitKind::Revert),
            ("fix(cart): roll back the cache change", CommitKind::Revert),
            ("Zurück\n\nThis reverts commit 12ab.", CommitKind::Revert),
            (
                "Revert \"Revert \"Cache prices\"\"\n\nThis reverts commit 12ab.",
                CommitKind::Change,
            ),
            ("Fix the revert button", CommitKind::Fix),
            (
                "Rollback the transaction when commit fails",
                CommitKind::Change,
            ),
            ("Revert button: add a shortcut", CommitKind::Change),
            ("Revert \"feat: cache\"", CommitKind::Revert),
            ("Fix a typo", CommitKind::Change),
            ("Add a prefix", CommitKind::Change),
        ] {
            assert_eq!(message(written).kind(), kind, "{written}");
        }
    }

    #[test]
    fn the_explanation_is_the_prose_that_gives_the_reason() {
        let short = "Revert\n\nThis reverts commit 12ab.\n\nIt served\nold prices.\n\n```\nlog\n```\nFixes #12";
        assert_eq!(message(short).explanation(""), "It served old prices.");
        let filler = "The cart has a total. ".repeat(20);
        let long = format!("Round\n\n{filler}We round. That is because of cents. See total_of.");
        let long = message(&long);
        assert_eq!(
            long.explanation(""),
            "We round. That is because of cents. See total_of."
        );
        assert_eq!(
            long.explanation("total_of"),
            "That is because of cents. See total_of."
        );
    }
}
