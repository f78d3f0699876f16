//! Notes made in memory, for the tests of the matchers.

use crate::notebook::catalog::{NoteIndex, NoteIndexWriter};
use crate::notebook::{Anchor, Note, NoteType, Notes, Status};

pub fn lesson(id: &str, title: &str, body: &str) -> Note {
    Note {
        id: id.to_owned(),
        note_type: NoteType::Lesson,
        title: title.to_owned(),
        body: Some(body.to_owned()),
        ..Note::default()
    }
}

/// The id for `a/b.py` is `file_a_b_py`.
pub fn file_note(path: &str, symbols: &[&str], summary: &str) -> Note {
    Note {
        id: format!("file_{}", path.replace(['/', '.'], "_")),
        title: path.to_owned(),
        summary: Some(summary.to_owned()),
        anchors: vec![anchor(path, symbols)],
        ..Note::default()
    }
}

pub fn anchor(path: &str, symbols: &[&str]) -> Anchor {
    Anchor {
        path: path.to_owned(),
        symbols: symbols.iter().map(ToString::to_string).collect(),
        ..Anchor::default()
    }
}

pub fn retracted(note: Note) -> Note {
    Note {
        status: Status::Retracted,
        ..note
    }
}

pub fn notebook(mut all: Vec<Note>) -> Notes {
    all.sort_by(|a, b| a.id.cmp(&b.id));
    Notes {
        all,
        ..Notes::default()
    }
}

pub fn indexed(all: Vec<Note>) -> NoteIndex {
    let mut bytes = Vec::new();
    let nothing = NoteIndex::default();
    let mut writer = NoteIndexWriter::new(&nothing);
    for note in &notebook(all).all {
        writer.add(note, 0);
    }
    writer.write(&mut bytes);
    NoteIndex::read(&mut bytes.into()).unwrap()
}
