//! The text editors on the awkward cases, and a plan outside any project. Other round trips are
//! tested with the real clients' wires.

use std::fs;

use super::*;
use crate::repo::ConfinedPath;

fn added(edit: &impl Edit, current: &str) -> String {
    match edit.add(Some(current)).unwrap() {
        Added::Done(Some(text)) => text,
        other => panic!("{other:?}"),
    }
}

fn block() -> MarkedBlock {
    MarkedBlock {
        start: "<s>".into(),
        end: "<e>".into(),
        text: "ours".into(),
        is_old: |text| text.contains("old"),
        old_heading: "# H",
    }
}

#[test]
fn a_block_is_appended_once_and_replaced_in_place() {
    assert_eq!(
        added(&block(), "a\r\nb"),
        "a\r\nb\r\n\r\n<s>\r\nours\r\n<e>\r\n"
    );
    assert_eq!(
        added(&block(), "a\n<s>\nold\n<e>\nb\n"),
        "a\n<s>\nours\n<e>\nb\n"
    );
    assert_eq!(
        block()
            .remove("a\n\n<s>\nours\n<e>\nb\n", None)
            .unwrap()
            .unwrap(),
        "a\nb\n"
    );
    assert_eq!(
        block().remove("# H\n\n<s>\nold\n<e>\n", None).unwrap(),
        None
    );
}

#[test]
fn a_file_that_ends_in_a_carriage_return_is_changed_once() {
    let once = added(&block(), "a\r");
    assert_eq!(once, "a\r\r\n\r\n<s>\r\nours\r\n<e>\r\n");
    assert_eq!(added(&block(), &once), once);
}

#[test]
fn a_lost_or_quoted_marker_never_costs_the_users_text() {
    assert_eq!(
        added(&block(), "<s>\nours\nmine\n"),
        "<s>\nours\n<e>\nmine\n"
    );
    for theirs in [
        "<s>\nedited\nmine\n",
        "mine\n<e>\n",
        "```\n<s>\nexample\n<e>\n```\n",
        "```\nnever closed\n",
    ] {
        let once = added(&block(), theirs);
        assert_eq!(once, format!("{theirs}\n<s>\nours\n<e>\n"));
        assert_eq!(added(&block(), &once), once);
        assert_eq!(
            block().remove(&once, Some(theirs)).unwrap().unwrap(),
            theirs
        );
    }
}

fn table() -> TomlTable {
    TomlTable {
        keys: ["servers", "us"],
        text: "[servers.us]\nnew = 1\n",
        is_ours: Box::new(|table| table.contains_key("new")),
        is_old: |table| table.contains_key("old"),
    }
}

#[test]
fn a_table_is_cut_out_with_its_inner_tables_and_nothing_else() {
    let text = "a = '''\n[servers.us]\n'''\n\n[servers.us]\nold = [\n 1,\n]\n\n\
                # Mine.\n[other]\n[servers.us.env]\nx = 1\n";
    assert_eq!(
        table().remove(text, None).unwrap().unwrap(),
        "a = '''\n[servers.us]\n'''\n\n# Mine.\n[other]\n"
    );
    assert_eq!(
        added(&table(), "[servers.us]\r\nold = 1\r\n[other]\r\n"),
        "[servers.us]\r\nnew = 1\r\n[other]\r\n"
    );
}

#[test]
fn a_table_of_the_users_is_left_and_a_bad_file_is_refused_by_line() {
    assert_eq!(
        table().add(Some("[servers.us]\nmine = 1\n")).unwrap(),
        Added::Taken
    );
    assert!(
        table()
            .add(Some("a = 1\nb = = 2\n"))
            .unwrap_err()
            .to_string()
            .ends_with("on line 2")
    );
    assert!(
        table()
            .add(Some("servers = { x = 1 }\n"))
            .unwrap_err()
            .to_string()
            .contains("inline")
    );
}

#[test]
fn a_folder_that_is_no_repository_is_wired_and_unwired() {
    let folder = tempfile::tempdir().unwrap();
    let elsewhere = tempfile::tempdir().unwrap();
    let root = folder.path();
    let records = ConfinedPath::trusting(elsewhere.path());
    let scope = SetupScope {
        root: root.to_owned(),
        receipt_folder: records.join("receipt").private(),
        backup_folder: records.join("backups").private(),
        working_tree: None,
        users_own: Vec::new(),
    };
    // Only the receipt can tell that this file had no last line ending.
    fs::write(root.join("mine.md"), "mine").unwrap();
    fs::write(root.join("earlier.md"), "<s>\nold\n<e>\n").unwrap();
    let wires = ["mine.md", "earlier.md", "new/rules/ours.md"].map(|path| {
        let text = "coldstart".to_owned();
        Wire::new(path, MarkedBlock { text, ..block() })
    });

    Plan::to_wire(&scope, &wires).unwrap().apply().unwrap();
    for wire in &wires {
        let text = fs::read_to_string(root.join(&wire.path)).unwrap();
        assert!(text.ends_with("<s>\ncoldstart\n<e>\n"), "{text}");
    }
    assert!(records.join("receipt/wiring.json").is_file());
    let backup = records.join("backups/earlier.md.bak1");
    assert_eq!(backup.read_text().unwrap(), "<s>\nold\n<e>\n");

    Plan::to_unwire(&scope, &wires).unwrap().apply().unwrap();
    assert_eq!(fs::read_to_string(root.join("mine.md")).unwrap(), "mine");
    let mut left = ConfinedPath::trusting(root).list().unwrap();
    left.sort();
    assert_eq!(left, ["earlier.md", "mine.md"]);
}
