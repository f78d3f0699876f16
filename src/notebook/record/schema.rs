//! What a record can say. The write gate, the writer and the fold all take the schema from here;
//! `docs/format.md` gives it in words.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Op;
use super::codec::{
    self, JsonObject, Object, SchemaField, Shape, Storable, Verbatim, derived, essential, optional,
    required, stored_as_word,
};
use crate::notebook::StatedBy;
use crate::notebook::note::{Character, LessonKind, Scope, display_as_stored};
use crate::notebook::stamp::Evidence;

/// A record without its envelope.
#[derive(Debug, Clone, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "nearly every record is a put")]
pub enum NoteEdit {
    Put(Put),
    Retract(Retract),
    Supersede(Supersede),
}

/// Adds to a note, or replaces parts of it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Put {
    pub character: Option<Character>,
    pub kind: Option<LessonKind>,
    pub title: Option<String>,
    pub summary: Option<String>,
    pub body: Option<String>,
    pub identity_aliases: Option<Vec<String>>,
    pub incident_aliases: Option<Vec<String>>,
    /// More identity aliases, under their older name.
    pub aliases: Option<Vec<String>>,
    pub aliases_verified: Option<bool>,
    pub facets: Option<Vec<PutFacet>>,
    pub steps: Option<Vec<PutStep>>,
    pub invariants: Option<Vec<String>>,
    pub scope: Option<Scope>,
    pub applies_to: Option<Vec<String>>,
    /// A file that `applies_to` matches.
    pub matched: Option<String>,
    pub stated_by: Option<StatedBy>,
    pub behaviors: Option<Vec<Verbatim<PutBehavior>>>,
    pub features: Option<Vec<Verbatim<PutFeature>>>,
    pub anchors: Vec<PutAnchor>,
    /// The paths to stamp.
    pub verified: Vec<String>,
    /// The keys that this release does not know.
    pub extra: JsonObject,
}

impl Object for Put {
    fn fields(&mut self) -> impl IntoIterator<Item = SchemaField<'_>> {
        let Put {
            character,
            kind,
            title,
            summary,
            body,
            identity_aliases,
            incident_aliases,
            aliases,
            aliases_verified,
            facets,
            steps,
            invariants,
            scope,
            applies_to,
            matched,
            stated_by,
            behaviors,
            features,
            anchors,
            verified,
            extra: _,
        } = self;
        [
            optional("character", character),
            optional("kind", kind),
            optional("title", title),
            optional("summary", summary),
            optional("body", body),
            optional("identityAliases", identity_aliases),
            optional("incidentAliases", incident_aliases),
            optional("aliases", aliases),
            optional("aliasesVerified", aliases_verified),
            optional("facets", facets),
            optional("steps", steps),
            optional("invariants", invariants),
            optional("scope", scope),
            optional("appliesTo", applies_to),
            derived("matchedFile", matched),
            optional("statedBy", stated_by),
            optional("behaviors", behaviors),
            optional("features", features),
            optional("anchors", anchors),
            optional("verified", verified),
        ]
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct PutAnchor {
    pub path: String,
    pub symbols: Vec<String>,
    /// The npm tool warns about a `kind` that it does not know, so ours are stored here.
    pub lesson_kind: Option<LessonKind>,
    /// With a hash, the anchor is a stamp.
    pub hash: Option<String>,
    pub head: Option<String>,
    pub evidence: Option<Evidence>,
    /// The tags of the claims on this file that do not take the stamp, since nobody checked them.
    pub withheld: Vec<String>,
}

impl Object for PutAnchor {
    fn fields(&mut self) -> impl IntoIterator<Item = SchemaField<'_>> {
        let PutAnchor {
            path,
            symbols,
            lesson_kind,
            hash,
            head,
            evidence,
            withheld,
        } = self;
        [
            essential("path", path),
            optional("symbols", symbols),
            derived("lessonKind", lesson_kind),
            derived("hash", hash),
            derived("head", head),
            derived("evidence", evidence),
            derived("withheld", withheld),
        ]
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct PutFacet {
    pub symbol: String,
    /// Without one, the entry only hands the record's stamp to the facet.
    pub detail: Option<String>,
    pub flows: Vec<String>,
}

impl Object for PutFacet {
    fn fields(&mut self) -> impl IntoIterator<Item = SchemaField<'_>> {
        let PutFacet {
            symbol,
            detail,
            flows,
        } = self;
        [
            essential("symbol", symbol),
            required("detail", detail),
            optional("flows", flows),
        ]
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct PutStep {
    pub path: String,
    pub symbols: Vec<String>,
    pub role: String,
}

impl Object for PutStep {
    fn fields(&mut self) -> impl IntoIterator<Item = SchemaField<'_>> {
        let PutStep {
            path,
            symbols,
            role,
        } = self;
        [
            essential("path", path),
            optional("symbols", symbols),
            essential("role", role),
        ]
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct PutBehavior {
    pub concept_id: String,
    /// Without one, the entry only hands the record's stamp to the behavior.
    pub detail: Option<String>,
    pub symbols: Vec<String>,
}

impl Object for PutBehavior {
    fn fields(&mut self) -> impl IntoIterator<Item = SchemaField<'_>> {
        let PutBehavior {
            concept_id,
            detail,
            symbols,
        } = self;
        [
            essential("concept_id", concept_id),
            required("detail", detail),
            optional("symbols", symbols),
        ]
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct PutFeature {
    pub concept_id: String,
    pub role: Option<String>,
}

impl Object for PutFeature {
    fn fields(&mut self) -> impl IntoIterator<Item = SchemaField<'_>> {
        let PutFeature { concept_id, role } = self;
        [essential("concept_id", concept_id), optional("role", role)]
    }
}

impl Object for Scope {
    fn fields(&mut self) -> impl IntoIterator<Item = SchemaField<'_>> {
        let Scope { terms, globs } = self;
        [required("terms", terms), optional("globs", globs)]
    }
}

/// Takes back a note or one part of it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Retract {
    /// Stored when a spec's type implies one, and never folded. The same goes for `extra`.
    pub character: Option<Character>,
    pub target: RetractTarget,
    pub extra: JsonObject,
}

impl Object for Retract {
    fn fields(&mut self) -> impl IntoIterator<Item = SchemaField<'_>> {
        let Retract {
            character,
            target,
            extra: _,
        } = self;
        [
            optional("character", character),
            essential("target", target),
        ]
    }
}

/// The target of a retraction.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct RetractTarget {
    pub kind: TargetKind,
    pub key: Option<String>,
    /// Our addition: a put from another branch does not bring the text back.
    pub is_final: bool,
}

impl Object for RetractTarget {
    fn fields(&mut self) -> impl IntoIterator<Item = SchemaField<'_>> {
        let RetractTarget {
            kind,
            key,
            is_final,
        } = self;
        [
            essential("kind", kind),
            optional("key", key),
            derived("final", is_final),
        ]
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TargetKind {
    #[default]
    Note,
    Anchor,
    Alias,
    Facet,
    Invariant,
    Behavior,
    Feature,
}

impl TargetKind {
    pub const ALL: [TargetKind; 7] = [
        TargetKind::Note,
        TargetKind::Anchor,
        TargetKind::Alias,
        TargetKind::Facet,
        TargetKind::Invariant,
        TargetKind::Behavior,
        TargetKind::Feature,
    ];
}

/// Points from a note to its successor.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Supersede {
    /// As in a [`Retract`].
    pub character: Option<Character>,
    pub by: String,
    pub extra: JsonObject,
}

impl Object for Supersede {
    fn fields(&mut self) -> impl IntoIterator<Item = SchemaField<'_>> {
        let Supersede {
            character,
            by,
            extra: _,
        } = self;
        [optional("character", character), essential("by", by)]
    }
}

display_as_stored!(TargetKind);
stored_as_word!(Op, Character, LessonKind, StatedBy, TargetKind);

/// Evidence is read whole or not at all, since a part of it would vouch for too much.
impl Storable for Evidence {
    fn shape() -> Shape {
        Shape::Object(Vec::new())
    }

    fn read(json: &Value) -> Option<Evidence> {
        let evidence = Evidence::deserialize(json).ok()?;
        (evidence.v == Evidence::VERSION).then_some(evidence)
    }

    fn write(&self) -> Value {
        json!(self)
    }
}

impl NoteEdit {
    pub fn op(&self) -> Op {
        match self {
            NoteEdit::Put(_) => Op::Put,
            NoteEdit::Retract(_) => Op::Retract,
            NoteEdit::Supersede(_) => Op::Supersede,
        }
    }

    pub fn to_json(&self) -> JsonObject {
        let (mut json, extra) = match self {
            NoteEdit::Put(put) => (codec::write_object(put), &put.extra),
            NoteEdit::Retract(retract) => (codec::write_object(retract), &retract.extra),
            NoteEdit::Supersede(supersede) => (codec::write_object(supersede), &supersede.extra),
        };
        json.extend(extra.clone());
        json
    }
}

impl Put {
    /// Whether it has a summary or body that is not blank.
    pub fn has_text(&self) -> bool {
        [&self.summary, &self.body]
            .into_iter()
            .flatten()
            .any(|text| !text.trim().is_empty())
    }

    /// Whether it says anything about the code, as against naming or linking the note.
    pub fn has_claims(&self) -> bool {
        self.has_text()
            || self.facets.is_some()
            || self.steps.as_ref().is_some_and(|steps| !steps.is_empty())
    }

    /// In a file note, a put that names none stamps them all.
    pub fn names_file_claims(&self) -> bool {
        self.summary.is_some()
            || self.body.is_some()
            || self.facets.iter().any(|it| !it.is_empty())
            || self.behaviors.iter().any(|it| !it.is_empty())
    }

    /// Whether it holds anything for a person to read, and not just stamps and their claims.
    pub fn has_words(&self) -> bool {
        let mut names = codec::names_set(self);
        names.retain(|name| {
            !["character", "anchors", "verified", "facets", "behaviors"].contains(name)
        });
        let mut facets = self.facets.iter().flatten();
        let mut behaviors = self.behaviors.iter().flatten();
        !names.is_empty()
            || !self.extra.is_empty()
            || facets.any(|facet| facet.detail.is_some())
            || behaviors.any(|behavior| behavior.get().detail.is_some())
    }

    /// The anchor on `path`, added if there is none.
    pub fn anchor_on(&mut self, path: &str) -> &mut PutAnchor {
        let known = self.anchors.iter().position(|anchor| anchor.path == path);
        let at = known.unwrap_or(self.anchors.len());
        if known.is_none() {
            self.anchors.push(PutAnchor::new(path, Vec::new()));
        }
        &mut self.anchors[at]
    }
}

impl PutAnchor {
    pub fn new(path: &str, symbols: Vec<String>) -> PutAnchor {
        PutAnchor {
            path: path.to_owned(),
            symbols,
            ..PutAnchor::default()
        }
    }
}

impl RetractTarget {
    pub fn part(kind: TargetKind, key: &str) -> RetractTarget {
        RetractTarget {
            kind,
            key: Some(key.to_owned()),
            is_final: false,
        }
    }
}
