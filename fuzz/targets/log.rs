//! A log may be damaged or merged in any order. Its records must survive a rewrite and fold to one
//! note.
#![no_main]

use coldstart::fuzzing::{Origin, fold, in_fold_order, parse_log};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    // A record counts only in the log of its own note.
    let id = text
        .split_once("\"id\":\"")
        .and_then(|(_, rest)| rest.split('"').next())
        .unwrap_or("note");
    let records = parse_log(&text, id, Origin::SharedLog, &mut Vec::new());
    let mut lines: Vec<String> = records.iter().map(|record| record.to_line()).collect();
    let expected = folded(&text, id);
    assert_eq!(folded(&lines.concat(), id), expected, "rewritten");
    let doubled = format!("{text}\n{text}");
    assert_eq!(folded(&doubled, id), expected, "merged with itself");
    lines.reverse();
    assert_eq!(folded(&lines.concat(), id), expected, "reversed");
});

fn folded(text: &str, id: &str) -> String {
    let records = in_fold_order(parse_log(text, id, Origin::SharedLog, &mut Vec::new()));
    format!("{:?}", fold(id, &records, &mut Vec::new()))
}
