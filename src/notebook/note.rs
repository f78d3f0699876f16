//! A note as it stands after its log is folded. It serialises to the shape of the npm tool's fold.
//! Pages and the writer learn from here which lists and parts a note has.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::address::StatedBy;
use super::id;
use super::marks::{Dispute, Privacy};
use super::record::{Put, PutFeature, PutStep, RecordTag, Revision, TargetKind, Verbatim};
use super::slot::Slot;
use super::trail::Trail;
use crate::repo::RepoPath;

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Note {
    pub id: String,
    #[serde(rename = "type")]
    pub note_type: NoteType,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub character: Option<Character>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<LessonKind>,
    pub title: String,
    pub identity_aliases: Vec<String>,
    /// Older aliases that the cap pushed out.
    #[serde(skip)]
    pub hidden_aliases: Vec<String>,
    pub incident_aliases: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<String>,
    /// What a file note's own text was verified against.
    #[serde(skip)]
    pub text_trail: Trail,
    pub anchors: Vec<Anchor>,
    pub facets: Vec<Facet>,
    pub behaviors: Vec<Behavior>,
    pub features: Vec<Feature>,
    pub steps: Vec<Step>,
    pub invariants: Vec<String>,
    #[serde(skip)]
    pub lagging_invariants: Vec<LaggingInvariant>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<Scope>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub applies_to: Vec<String>,
    /// A file that `applies_to` matched when it was written, if it matched any.
    #[serde(skip)]
    pub matched: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stated_by: Option<StatedBy>,
    pub status: Status,
    #[serde(skip)]
    pub is_retracted_for_good: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub superseded_by: Option<String>,
    pub updated: String,
    pub edits: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub aliases_verified_at_edit: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub head: Option<String>,
    pub extra: Map<String, Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub disputes: Vec<Dispute>,
    /// A repository that does not share has no need of it, and leaves it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub private: Option<Privacy>,
    /// The texts of which a private version stands.
    #[serde(skip)]
    pub private_slots: Vec<Slot>,
    /// The records of its standing texts that were shared once, and recovered as private.
    #[serde(skip)]
    pub recovered: Vec<RecordTag>,
    /// One branch withdrew it while another wrote to it.
    #[serde(skip)]
    pub is_withdrawal_disputed: bool,
    /// The names of its shared writes that have not been compacted.
    #[serde(skip)]
    pub change_files: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum NoteType {
    #[default]
    File,
    Flow,
    Lesson,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Character {
    Single,
    Hub,
}

impl Character {
    pub const ALL: [Character; 2] = [Character::Single, Character::Hub];
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LessonKind {
    Absence,
    Trap,
    Rule,
    Rationale,
    BugCause,
}

impl LessonKind {
    pub const ALL: [LessonKind; 5] = [
        LessonKind::Absence,
        LessonKind::Trap,
        LessonKind::Rule,
        LessonKind::Rationale,
        LessonKind::BugCause,
    ];
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Active,
    Superseded,
    Retracted,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Anchor {
    /// As stored. A log from elsewhere may hold anything here, so it is not a `RepoPath`.
    pub path: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub symbols: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hash: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub head: Option<String>,
    #[serde(skip)]
    pub trail: Trail,
    /// No shared record names it.
    #[serde(skip)]
    pub is_private: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Facet {
    pub symbol: String,
    pub detail: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub flows: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub head: Option<String>,
    #[serde(skip)]
    pub trail: Trail,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Behavior {
    pub concept_id: String,
    pub detail: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub symbols: Vec<String>,
    #[serde(skip)]
    pub trail: Trail,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Feature {
    pub concept_id: String,
    pub role: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Step {
    pub path: String,
    pub role: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub symbols: Vec<String>,
    #[serde(skip)]
    pub trail: Trail,
}

impl Step {
    pub fn as_put(&self) -> PutStep {
        PutStep {
            path: self.path.clone(),
            symbols: self.symbols.clone(),
            role: self.role.clone(),
        }
    }
}

/// An invariant from which a stamp on one file was withheld. Any other is as fresh as the note's
/// anchors.
#[derive(Debug, Clone, PartialEq)]
pub struct LaggingInvariant {
    pub text: String,
    pub path: String,
    pub symbols: Vec<String>,
    pub trail: Trail,
    pub withheld_by: Arc<Revision>,
}

/// The search that an absence lesson says finds nothing.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Scope {
    pub terms: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub globs: Vec<String>,
}

/// A field that is a plain list of sentences. Every page shows such a field, and search reads it,
/// without knowing which it is.
pub struct StatementList<'a> {
    /// What one of them is called.
    pub label: &'static str,
    pub heading: &'static str,
    pub items: &'a [String],
}

impl Note {
    pub fn statement_lists(&self) -> impl Iterator<Item = StatementList<'_>> {
        [StatementList {
            label: "invariant",
            heading: "Invariants",
            items: &self.invariants,
        }]
        .into_iter()
    }

    /// The keys by which its parts of one kind can be retracted.
    pub(super) fn keys_of(&self, kind: TargetKind) -> Vec<&str> {
        let keys: Vec<&String> = match kind {
            TargetKind::Note => Vec::new(),
            TargetKind::Anchor => self.anchors.iter().map(|it| &it.path).collect(),
            TargetKind::Alias => {
                let shown = self.identity_aliases.iter().chain(&self.incident_aliases);
                shown.chain(&self.hidden_aliases).collect()
            }
            TargetKind::Facet => self.facets.iter().map(|it| &it.symbol).collect(),
            TargetKind::Invariant => self.invariants.iter().collect(),
            TargetKind::Behavior => self.behaviors.iter().map(|it| &it.concept_id).collect(),
            TargetKind::Feature => self.features.iter().map(|it| &it.concept_id).collect(),
        };
        keys.into_iter().map(String::as_str).collect()
    }

    /// Adds to `put` what a file note says besides its claims, to take it along to another file.
    pub fn carry_into(&self, put: &mut Put) {
        if RepoPath::new(&self.title) != self.file() {
            put.title = Some(self.title.clone());
        }
        put.identity_aliases = Some(self.identity_aliases.clone());
        put.invariants = Some(self.invariants.clone());
        let features = self.features.iter().map(|feature| PutFeature {
            concept_id: feature.concept_id.clone(),
            role: Some(feature.role.clone()),
        });
        put.features = Some(features.map(Verbatim::new).collect());
    }

    pub fn is_active(&self) -> bool {
        self.status == Status::Active
    }

    /// The note itself if it is active; otherwise only its name and what became of it.
    pub fn without_withdrawn_text(&self) -> Note {
        if self.is_active() {
            return self.clone();
        }
        Note {
            id: self.id.clone(),
            note_type: self.note_type,
            kind: self.kind,
            title: self.title.clone(),
            status: self.status,
            superseded_by: self.superseded_by.clone(),
            updated: self.updated.clone(),
            edits: self.edits,
            private: self.private,
            change_files: self.change_files.clone(),
            ..Note::default()
        }
    }

    /// The date of the last change.
    pub fn day(&self) -> &str {
        self.updated.get(..10).unwrap_or(&self.updated)
    }

    /// The main text: a lesson's body, or else the summary.
    pub fn gist(&self) -> Option<&str> {
        self.texts().next()
    }

    /// The summary and the body, where they are not blank, the main one first.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let texts = if self.note_type == NoteType::Lesson {
            [&self.body, &self.summary]
        } else {
            [&self.summary, &self.body]
        };
        texts
            .into_iter()
            .flatten()
            .map(|text| text.trim())
            .filter(|text| !text.is_empty())
    }

    /// The anchor on the file that a file note describes.
    pub fn own_anchor(&self) -> Option<&Anchor> {
        let anchors = if self.note_type == NoteType::File {
            self.anchors.as_slice()
        } else {
            &[]
        };
        match anchors {
            [only] => Some(only),
            _ => anchors
                .iter()
                .find(|anchor| id::of_file(&anchor.path) == self.id)
                .or(anchors.first()),
        }
    }

    pub fn file(&self) -> Option<RepoPath> {
        RepoPath::new(&self.own_anchor()?.path)
    }

    /// Each path that the note names, once.
    pub fn paths(&self) -> Vec<&str> {
        let mut paths = Vec::new();
        let of_steps = self.steps.iter().map(|step| &step.path);
        let of_anchors = self.anchors.iter().map(|anchor| &anchor.path);
        for path in of_steps.chain(of_anchors) {
            if !paths.contains(&path.as_str()) {
                paths.push(path.as_str());
            }
        }
        paths
    }

    /// Each symbol that the note names, with repeats.
    pub fn symbols(&self) -> impl Iterator<Item = &str> {
        let listed = self
            .anchors
            .iter()
            .flat_map(|anchor| &anchor.symbols)
            .chain(self.steps.iter().flat_map(|step| &step.symbols));
        listed
            .chain(self.facets.iter().map(|facet| &facet.symbol))
            .map(String::as_str)
    }

    /// The title and the aliases.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        [&self.title]
            .into_iter()
            .chain(&self.identity_aliases)
            .chain(&self.incident_aliases)
            .map(String::as_str)
    }

    /// `flow`, `file`, or a lesson's kind.
    pub fn sort_name(&self) -> String {
        match (self.note_type, self.kind) {
            (NoteType::Lesson, Some(kind)) => kind.to_string(),
            (note_type, _) => note_type.to_string(),
        }
    }
}

/// These are shown by the names they are stored under.
macro_rules! display_as_stored {
    ($($name:ty),*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.serialize(f)
            }
        }
    )*};
}
pub(super) use display_as_stored;

display_as_stored!(NoteType, Character, LessonKind, Status);
