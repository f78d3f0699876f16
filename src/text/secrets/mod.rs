//! Recognises text that is shaped like a credential. Hashes, variable names and placeholders are
//! not.
//!
//! A secret either has a known format, or is a random value near a secret's name. Hooks and whole
//! files pass through here, so nothing is compiled at run time and the work is linear in the text.

mod bytes;
mod candidates;
mod formats;
mod lexer;
mod lookbehind;
mod names;
mod pairs;
mod settings;
#[cfg(test)]
mod tests;
mod triggers;
mod values;

use std::borrow::Cow;
use std::ops::Range;

use formats::SecretFormat;
use triggers::SecretSign;

const MASK: &str = "[redacted]";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Text,
    /// Any value under a secret's name is a secret, however plain it looks.
    Settings,
}

struct Secret {
    span: Range<usize>,
    /// `None` for a value that only its name gives away.
    format: Option<SecretFormat>,
}

/// What a secret in `text` looks like. A known format says more than a name, so it is preferred.
pub fn find_secret(text: &str) -> Option<&'static str> {
    let secrets = scan(text, Mode::Text);
    if secrets.is_empty() {
        return None;
    }
    Some(
        secrets
            .iter()
            .find_map(|secret| secret.format)
            .map_or("a secret value", SecretFormat::description),
    )
}

/// What [`redact`] hides: sorted, disjoint and on character boundaries.
pub fn secret_spans(text: &str) -> Vec<Range<usize>> {
    merged(scan(text, Mode::Text))
}

/// Line numbers stay as they were.
pub fn redact(text: &str) -> Cow<'_, str> {
    redact_part(text, &secret_spans(text), 0..text.len())
}

pub fn redact_settings(text: String) -> String {
    let spans = merged(scan(&text, Mode::Settings));
    match redact_part(&text, &spans, 0..text.len()) {
        Cow::Owned(masked) => masked,
        Cow::Borrowed(_) => text,
    }
}

/// `text[part]`, with whatever overlaps one of the whole text's `spans` masked. Line breaks are
/// kept.
pub fn redact_part<'a>(text: &'a str, spans: &[Range<usize>], part: Range<usize>) -> Cow<'a, str> {
    let first = spans.partition_point(|span| span.end <= part.start);
    let last = spans.partition_point(|span| span.start < part.end);
    if part.is_empty() || first >= last {
        return Cow::Borrowed(&text[part]);
    }
    let mut masked = String::with_capacity(part.len());
    let mut done = part.start;
    for span in &spans[first..last] {
        let hidden = span.start.max(part.start)..span.end.min(part.end);
        masked.push_str(&text[done..hidden.start]);
        masked.push_str(MASK);
        done = hidden.end;
        masked.extend(text[hidden].matches('\n'));
    }
    masked.push_str(&text[done..part.end]);
    Cow::Owned(masked)
}

fn scan(text: &str, mode: Mode) -> Vec<Secret> {
    let mut scanner = Scanner {
        text: text.as_bytes(),
        ..Scanner::default()
    };
    let mut from = 0;
    while let Some((at, trigger)) = triggers::next(scanner.text, from) {
        match trigger {
            SecretSign::Format(format) => scanner.format(at, format),
            SecretSign::Name => scanner.name(at, mode),
        }
        from = at + 1;
    }
    scanner.secrets
}

/// Each rule passes over what it has already read, which keeps a run of repeated triggers linear.
#[derive(Default)]
struct Scanner<'a> {
    text: &'a [u8],
    secrets: Vec<Secret>,
    format_ends: [usize; SecretFormat::COUNT],
    name_end: usize,
    setting_end: usize,
    /// The last values found. Other names may stand between them and their own name.
    values: Vec<Range<usize>>,
}

impl Scanner<'_> {
    fn format(&mut self, at: usize, format: SecretFormat) {
        if at >= self.format_ends[format as usize]
            && let Some(candidate) = format.read(self.text, at)
        {
            self.format_ends[format as usize] = candidate.span.end;
            self.keep(candidate, Some(format));
        }
    }

    fn name(&mut self, at: usize, mode: Mode) {
        if at < self.name_end {
            return;
        }
        let identifier = names::identifier_at(self.text, at);
        // One that was cut short is read again from its next trigger.
        if bytes::is_word_or_hyphen(bytes::byte_at(self.text, identifier.end)) {
            return;
        }
        self.name_end = identifier.end;
        if mode == Mode::Settings
            && at >= self.setting_end
            && let Some(candidate) = settings::value_of(self.text, identifier.clone())
        {
            self.setting_end = candidate.span.end;
            self.keep(candidate, None);
        }
        if self.is_in_value(at) {
            return;
        }
        let Some(name) = names::classify(self.text, identifier) else {
            return;
        };
        let values = pairs::values_of(self.text, &name, mode);
        if !values.is_empty() {
            self.secrets.extend(values.iter().map(|span| Secret {
                span: span.clone(),
                format: None,
            }));
            self.values = values;
        }
    }

    fn is_in_value(&self, at: usize) -> bool {
        let next = self.values.partition_point(|span| span.end <= at);
        self.values.get(next).is_some_and(|span| span.contains(&at))
    }

    fn keep(&mut self, candidate: Examined, format: Option<SecretFormat>) {
        if candidate.is_secret {
            self.secrets.push(Secret {
                span: candidate.span,
                format,
            });
        }
    }
}

/// Text that a rule has read, whether or not it turned out to be a secret.
struct Examined {
    span: Range<usize>,
    is_secret: bool,
}

fn merged(mut secrets: Vec<Secret>) -> Vec<Range<usize>> {
    secrets.sort_by_key(|secret| secret.span.start);
    let mut spans: Vec<Range<usize>> = Vec::new();
    for Secret { span, .. } in secrets {
        match spans.last_mut() {
            Some(last) if span.start < last.end => last.end = last.end.max(span.end),
            _ => spans.push(span),
        }
    }
    spans
}
