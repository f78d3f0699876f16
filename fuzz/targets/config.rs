//! An editor either refuses a file or adds its part once, and taking that out gives back the user's
//! content. The receipt, which restores the very bytes, is left out: it would hide a fault of the
//! editors.
#![no_main]

use std::path::Path;

use coldstart::fuzzing::{Added, CLIENTS, Choices, Repo, Transport, Wire, parse_json};

thread_local! {
    static WIRES: Vec<Wire> = {
        let empty = tempfile::tempdir().unwrap();
        let (repo, choices) = (Repo::at(empty.path(), None).unwrap(), Choices { experience: Transport::Mcp, is_local: false });
        CLIENTS.iter().flat_map(|client| client.wires(&repo, choices)).collect()
    };
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    // The editors never see a byte-order mark.
    WIRES.with(|wires| {
        wires
            .iter()
            .for_each(|wire| check(wire, text.trim_start_matches('\u{feff}')))
    });
});

fn check(wire: &Wire, text: &str) {
    let (path, edit) = (&wire.path, &wire.edit);
    let untouched = edit.remove(text, Some(text));
    let Ok(Added::Done(Some(added))) = edit.add(Some(text)) else {
        return;
    };
    let kind = Path::new(path)
        .extension()
        .and_then(|ending| ending.to_str());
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
    if kind == Some("json") {
        let mut kept = rest.chars();
        let mut marks = text.chars().filter(|&c| !c.is_whitespace() && c != ',');
        assert!(
            marks.all(|mark| kept.any(|c| c == mark)),
            "{path}: lost text in {rest:?}"
        );
        let Some(before) = parse_json(text).ok().filter(|value| value.is_object()) else {
            return;
        };
        let mut after = parse_json(&rest).expect(path);
        // One client rejects a file without this key, so it stays.
        if before.get("version").is_none() {
            after.as_object_mut().unwrap().shift_remove("version");
        }
        assert_eq!(after, before, "{path}");
    } else {
        // A last line gets its line ending.
        let gained = rest
            .strip_prefix(text)
            .unwrap_or_else(|| panic!("{path}: {rest:?}"));
        assert!(["", "\n", "\r\n"].contains(&gained), "{path}: {rest:?}");
    }
}
