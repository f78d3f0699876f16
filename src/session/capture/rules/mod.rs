//! Notices a prompt in which the user states a lasting rule, or corrects the agent. It goes by how
//! such sentences are put, and leaves it to the agent to judge what they mean.

mod explicit;
mod tone;

use crate::text;

/// A rule is said in the user's own words, at the start or the end of anything pasted.
const END_BYTES: usize = 1500;
/// In fewer, one word would decide.
const MIN_WORDS: usize = 4;

/// The sentences that state it, if the prompt states one.
pub fn stated_in(prompt: &str) -> Option<String> {
    let own = own_lines(&both_ends(prompt));
    let mut statements = sentences(&own);
    statements.retain(|sentence| !is_question(sentence));
    let mut explicit = statements.clone();
    explicit.retain(|sentence| explicit::is_said_to_last(sentence));
    if !explicit.is_empty() {
        return Some(explicit.join("\n"));
    }
    if statements.iter().any(|it| explicit::is_for_now(it)) {
        return None;
    }
    let said = statements.join("\n");
    (text::words(&said).count() >= MIN_WORDS && tone::is_that_of_a_rule(&own)).then_some(said)
}

fn both_ends(prompt: &str) -> String {
    if prompt.len() <= 2 * END_BYTES {
        return prompt.to_owned();
    }
    let outside_fences: Vec<&str> = prompt.split("```").step_by(2).collect();
    let mut text = outside_fences.join("\n");
    if text.len() > 2 * END_BYTES {
        let middle =
            text.floor_char_boundary(END_BYTES)..text.ceil_char_boundary(text.len() - END_BYTES);
        text.replace_range(middle, "\n");
    }
    text
}

/// Without what is fenced, quoted or indented.
fn own_lines(prompt: &str) -> String {
    let mut own = String::new();
    let lines = prompt.split("```").step_by(2).flat_map(str::lines);
    for line in lines.filter(|it| !it.starts_with(['>', '\t']) && !it.starts_with("  ")) {
        let outside: Vec<&str> = line.split(['"', '“', '”']).step_by(2).collect();
        own += &outside.join(" it ");
        own.push('\n');
    }
    own
}

fn sentences(lines: &str) -> Vec<&str> {
    let mut sentences = Vec::new();
    for line in lines.lines() {
        let mut start = 0;
        for (at, mark) in line.match_indices(['.', '!', '?', '。', '！', '？']) {
            let end = at + mark.len();
            if !mark.is_ascii() || line[end..].chars().next().is_none_or(char::is_whitespace) {
                sentences.push(&line[start..end]);
                start = end;
            }
        }
        sentences.push(&line[start..]);
    }
    sentences
}

/// A request may be put as one.
fn is_question(sentence: &str) -> bool {
    let lower = sentence.trim().to_lowercase();
    let mut words = text::words(&lower);
    let first = words.next().unwrap_or_default();
    let is_request = text::is_listed(first, "can could would will") && words.next() == Some("you");
    let opens_as_one = text::is_listed(
        first,
        "what whats why where which who is are does did should",
    );
    let tag = lower.rsplit(',').next().unwrap_or_default().trim();
    let is_statement = lower.ends_with('.') || ["ok?", "okay?", "got it?"].contains(&tag);
    !is_request && !is_statement && (lower.ends_with(['?', '？']) || opens_as_one)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_and_corrections_are_noticed() {
        for prompt in [
            "No! Never edit files under lang/. Remember that.",
            "from now on use pnpm, not npm",
            "Looks good. Oh, and always run the linter first",
            "we don't mock the clock",
            "Don't touch schema.ts, it’s generated.",
            "no, this repo is on tabs",
            "Can you stop adding docstrings?",
            "Ab jetzt bitte nur Tabs.",
            "以后都用 pnpm",
            "Always use yarn for this repo",
            "Always run ruff. For now, add a docstring.",
            "No, use uv run pytest, not pytest.",
            "That's wrong, tests go in tests/unit",
            "Rule: no print statements",
            "Never edit lang/ - remember that, ok?",
            "What I want from now on is tabs.",
            "Nunca edites lang/",
        ] {
            assert!(stated_in(prompt).is_some(), "{prompt}");
        }
    }

    #[test]
    fn passing_remarks_and_pasted_text_are_not() {
        for prompt in [
            "no, the other one",
            "never mind, go ahead",
            "no, not that one",
            "We need to fix the login bug, it must return 401",
            "The app crashes every time you click save",
            "I have a design in mind, let me explain",
            "You don't need tests here. Just this once.",
            "Always returns None on Mondays",
            "why does this always return None?",
            "I can't remember where the retry logic is",
            "don't touch our tests for now",
            "set the title to \"Never miss a thing\"",
            "explain this\n```\nNever edit this file. Remember that.\n```",
        ] {
            assert_eq!(stated_in(prompt), None, "{prompt}");
        }
    }
}
