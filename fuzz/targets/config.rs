//! An editor either refuses a file or adds its part once, and taking that out gives back the user's
//! content. The receipt, which restores the very bytes, is left out: it would hide a fault of the
//! editors.
#![no_main]

use coldstart::fuzzing::{Added, CLIENTS, Wire, parse_json, widest_wires};

thread_local! {
    static WIRES: Vec<Wire> = all_wires();
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    // The editors never see a byte-order mark.
    let text = text.trim_start_matches('\u{feff}');
    WIRES.with(|wires| {
        for wire in wires {
            check(wire, text);
        }
    });
});

fn all_wires() -> Vec<Wire> {
    let empty = tempfile::tempdir().unwrap();
    CLIENTS
        .iter()
        .flat_map(|&client| widest_wires(client, empty.path()))
        .collect()
}

fn check(wire: &Wire, text: &str) {
    let Wire { path, edit } = wire;
    let untouched = edit.remove(text, Some(text));
    let Ok(Added::Done(Some(added))) = edit.add(Some(text)) else {
        return;
    };
    let rest = edit.remove(&added, Some(text)).expect(path);
    // Parts of ours or of the npm tool are not the user's content.
    if text.contains("coldstart") || edit.has_old_wiring(text) {
        return;
    }
    assert_eq!(
        edit.add(Some(&added)).expect(path),
        Added::Done(Some(added.clone())),
        "{path}: added twice"
    );
    assert_eq!(
        untouched.expect(path).as_deref(),
        Some(text),
        "{path}: took what was never ours"
    );
    let rest = rest.expect(path);
    if path.ends_with(".json") {
        check_json_is_kept(path, text, &rest);
    } else {
        // A last line gets its line ending.
        let gained = rest.strip_prefix(text);
        assert!(
            matches!(gained, Some("" | "\n" | "\r\n")),
            "{path}: {rest:?}"
        );
    }
}

fn check_json_is_kept(path: &str, text: &str, rest: &str) {
    let mut unmatched = rest;
    for mark in text.chars().filter(|&c| !c.is_whitespace() && c != ',') {
        let Some((_, after)) = unmatched.split_once(mark) else {
            panic!("{path}: lost text in {rest:?}");
        };
        unmatched = after;
    }
    let Some(before) = parse_json(text).ok().filter(|value| value.is_object()) else {
        return;
    };
    let mut after = parse_json(rest).expect(path);
    // One client rejects a file without this key, so it stays.
    if before.get("version").is_none() {
        after.as_object_mut().unwrap().shift_remove("version");
    }
    assert_eq!(after, before, "{path}");
}
