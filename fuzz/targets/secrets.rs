//! Any text may be masked, and no text around a secret may keep it from being masked.
#![no_main]

use coldstart::fuzzing::{find_secret, redact, redact_part, redact_settings, secret_spans};

/// `§` stands for the value.
const FORMS: [&str; 8] = [
    "password = \"§\"",
    "const API_KEY: &str = \"§\";",
    "export DB_PASS=§",
    "define('DB_PASSWORD', '§');",
    "<add key=\"ApiKey\" value=\"§\"/>",
    "- name: DB_PASSWORD\n  value: §",
    "clientSecret:\n  §",
    "uses ghp_§",
];

libfuzzer_sys::fuzz_target!(|text: &str| {
    check_masks(text);
    // Built at run time, so that scanners do not report this file.
    let value = "zY8xW5vU2".repeat(3);
    if text.contains("zY8") {
        return;
    }
    let (before, after) = text.split_at(text.floor_char_boundary(text.len() / 2));
    let form = FORMS[text.len() % FORMS.len()].replace('§', &value);
    let planted = format!("{before}\n{form}\n{after}");
    assert!(find_secret(&planted).is_some(), "{planted:?}");
    assert!(!redact(&planted).contains("zY8"), "{planted:?}");
    assert!(
        !redact_settings(planted.clone()).contains("zY8"),
        "{planted:?}"
    );
});

fn check_masks(text: &str) {
    let spans = secret_spans(text);
    let mut done = 0;
    for span in &spans {
        assert!(
            done <= span.start && !span.is_empty() && text.get(span.clone()).is_some(),
            "{spans:?}"
        );
        done = span.end;
    }
    assert_eq!(find_secret(text).is_some(), !spans.is_empty());
    assert_eq!(line_breaks(&redact(text)), line_breaks(text));
    assert_eq!(
        line_breaks(&redact_settings(text.to_owned())),
        line_breaks(text)
    );
    let part =
        text.floor_char_boundary(text.len() / 3)..text.floor_char_boundary(text.len() * 2 / 3);
    assert_eq!(
        line_breaks(&redact_part(text, &spans, part.clone())),
        line_breaks(&text[part])
    );
}

fn line_breaks(text: &str) -> usize {
    text.matches('\n').count()
}
