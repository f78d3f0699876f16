//! A log may be damaged or merged in any order. Its records must survive a rewrite and fold to one
//! note.
#![no_main]

use coldstart::fuzzing::{fold, in_fold_order, parse_log};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    // A record counts only in the log of its own note.
    let id = text
        .split_once("\"id\":\"")
        .and_then(|(_, rest)| rest.split('"').next())
        .unwrap_or("note");
    let read = |text: &str| parse_log(text, id, &mut Vec::new());
    let note = |text: &str| {
        format!(
            "{:?}",
            fold(id, &in_fold_order(read(text)), &mut Vec::new())
        )
    };

    let lines: Vec<String> = read(&text).iter().map(|record| record.to_line()).collect();
    let expected = note(&text);
    assert_eq!(note(&lines.concat()), expected, "rewritten");
    assert_eq!(
        note(&format!("{text}\n{text}")),
        expected,
        "merged with itself"
    );
    assert_eq!(
        note(&lines.iter().rev().map(String::as_str).collect::<String>()),
        expected,
        "reversed"
    );
});
