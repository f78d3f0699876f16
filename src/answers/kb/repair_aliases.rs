//! `kb repair-aliases`: the notes whose search words nobody has reviewed since the note last
//! changed.

use std::fmt;

use anyhow::Result;
use serde::Serialize;

use super::excerpt::short;
use super::repair::Subject;
use crate::answers::{Answer, Workspace};
use crate::notebook::{Note, NoteType};
use crate::text::count;

pub const DEFAULT_LIMIT: usize = 10;
const HOW: &str = concat!(
    "Keep the lasting words that someone would search for. Retract what is stale or only a \
     symptom, add what is missing, and mark each note last, all in one list for \
     `coldstart kb write -`:\n",
    r#"{"op":"retract","id":"ID","target":{"kind":"alias","key":"the alias"}}"#,
    "\n",
    r#"{"id":"ID","identityAliases":["a new one"],"aliasesVerified":true}"#,
);

#[derive(Serialize)]
pub struct AliasReview {
    total: usize,
    offset: usize,
    entries: Vec<NoteAliases>,
    #[serde(skip_serializing_if = "Option::is_none")]
    more: Option<More>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct NoteAliases {
    #[serde(flatten)]
    subject: Subject,
    identity_aliases: Vec<String>,
    hidden_identity_aliases: Vec<String>,
    incident_aliases: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    summary: Option<String>,
    #[serde(skip)]
    label: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct More {
    remaining: usize,
    next_offset: usize,
}

pub fn review(workspace: &Workspace, offset: usize, limit: usize) -> Result<AliasReview> {
    let notes = workspace.notes()?;
    let checker = workspace.checker();
    let due: Vec<&Note> = notes.active().filter(|note| is_due(note)).collect();
    let mut entries = Vec::new();
    for note in due.iter().skip(offset).take(limit) {
        entries.push(NoteAliases {
            subject: Subject::of(note, workspace),
            identity_aliases: note.identity_aliases.clone(),
            hidden_identity_aliases: note.hidden_aliases.clone(),
            incident_aliases: note.incident_aliases.clone(),
            summary: note.gist().map(str::to_owned),
            label: checker.report(note).label(),
        });
    }
    let next_offset = offset.saturating_add(limit);
    let more = (next_offset < due.len()).then(|| More {
        remaining: due.len() - next_offset,
        next_offset,
    });
    Ok(AliasReview {
        total: due.len(),
        offset,
        entries,
        more,
    })
}

fn is_due(note: &Note) -> bool {
    note.note_type != NoteType::Lesson && note.aliases_verified_at_edit != Some(note.edits)
}

impl Answer for AliasReview {}

impl fmt::Display for AliasReview {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "kb repair-aliases: {} to review",
            count(self.total, "note")
        )?;
        if self.entries.is_empty() {
            return writeln!(
                f,
                "{}",
                if self.total == 0 {
                    "."
                } else {
                    ", all before that offset."
                }
            );
        }
        writeln!(f, ". {HOW}")?;
        for entry in &self.entries {
            writeln!(
                f,
                "\n{}\n  {} {}",
                entry.subject.heading,
                entry.label,
                short(entry.summary.as_deref().unwrap_or_default(), 240)
            )?;
            let lists = [
                ("aliases", &entry.identity_aliases),
                ("past the cap", &entry.hidden_identity_aliases),
                ("symptoms", &entry.incident_aliases),
            ];
            for (name, aliases) in lists.iter().filter(|(_, aliases)| !aliases.is_empty()) {
                writeln!(f, "  {name}: {}", short(&aliases.join("; "), 600))?;
            }
        }
        match &self.more {
            Some(More {
                remaining,
                next_offset,
            }) => writeln!(
                f,
                "\n+{remaining} more: run this again once these are marked, or skip them \
                 with --offset {next_offset}"
            ),
            None => Ok(()),
        }
    }
}
