//! What an agent hands to `kb write`, as types. It serialises to the fields of a record.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Problem, shape};
use crate::notebook::fold::entry;
use crate::notebook::note::{Character, LessonKind, NoteType, Scope};
use crate::notebook::record::Op;
use crate::repo::Repo;

/// A note is a few paragraphs; this leaves room for a hub with hundreds of facets.
const MAX_SPEC_BYTES: usize = 256 << 10;
/// Well within what any JSON reader accepts, so that a record which is written can be read.
const MAX_DEPTH: usize = 32;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Spec {
    #[serde(skip_serializing)]
    pub op: Op,
    #[serde(skip_serializing, rename = "type")]
    pub note_type: Option<NoteType>,
    #[serde(skip_serializing)]
    pub id: Option<String>,
    #[serde(skip_serializing)]
    pub path: Option<String>,
    pub character: Option<Character>,
    pub kind: Option<LessonKind>,
    pub title: Option<String>,
    pub summary: Option<String>,
    pub body: Option<String>,
    pub identity_aliases: Option<Vec<String>>,
    pub incident_aliases: Option<Vec<String>>,
    pub aliases: Option<Vec<String>>,
    pub aliases_verified: Option<bool>,
    pub facets: Option<Vec<FacetSpec>>,
    pub steps: Option<Vec<StepSpec>>,
    pub invariants: Option<Vec<String>>,
    pub scope: Option<Scope>,
    pub behaviors: Option<Vec<Value>>,
    pub features: Option<Vec<Value>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub anchors: Vec<AnchorSpec>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub verified: Vec<String>,
    pub target: Option<Target>,
    pub by: Option<String>,
    #[serde(flatten)]
    pub extra: Map<String, Value>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AnchorSpec {
    pub path: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub symbols: Vec<String>,
    /// The stamp and our other additions, which only a write sets.
    #[serde(flatten)]
    pub added: Map<String, Value>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FacetSpec {
    pub symbol: String,
    pub detail: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub flows: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StepSpec {
    pub path: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub symbols: Vec<String>,
    pub role: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Target {
    pub kind: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// Our addition: a put from another branch does not bring the text back.
    #[serde(default, rename = "final", skip_serializing_if = "std::ops::Not::not")]
    pub is_final: bool,
}

impl Spec {
    /// Checks the shape of `value` and normalises its paths. Adds to `warnings`.
    pub fn read(
        value: &Value,
        repo: &Repo,
        cwd: &Path,
        warnings: &mut Vec<String>,
    ) -> Result<Spec, Vec<Problem>> {
        let refuse = |message: String| vec![Problem::new("", message)];
        let mut fields = value
            .as_object()
            .cloned()
            .ok_or_else(|| refuse("a note must be a JSON object".to_owned()))?;
        if value.to_string().len() > MAX_SPEC_BYTES {
            return Err(refuse(format!(
                "a note may take {} KiB at most; split it",
                MAX_SPEC_BYTES >> 10
            )));
        }
        if depth_of(value) > MAX_DEPTH {
            return Err(refuse(format!(
                "a note may nest {MAX_DEPTH} levels deep at most; flatten it"
            )));
        }
        let findings = shape::check(&mut fields);
        warnings.extend(findings.warnings);
        if !findings.problems.is_empty() {
            return Err(findings.problems);
        }
        if let Some(character) = fields
            .get("type")
            .and_then(|it| it.as_str()?.strip_prefix("file-"))
            .map(Value::from)
        {
            fields.extend([
                ("type".to_owned(), "file".into()),
                ("character".to_owned(), character),
            ]);
        }
        let mut spec: Spec =
            serde_json::from_value(fields.into()).map_err(|error| refuse(error.to_string()))?;
        let problems = spec.normalise_paths(repo, cwd);
        if problems.is_empty() {
            Ok(spec)
        } else {
            Err(problems)
        }
    }

    fn normalise_paths(&mut self, repo: &Repo, cwd: &Path) -> Vec<Problem> {
        let anchors = self
            .anchors
            .iter_mut()
            .enumerate()
            .map(|(n, anchor)| (format!("anchors[{n}].path"), &mut anchor.path));
        let steps = self
            .steps
            .iter_mut()
            .flatten()
            .enumerate()
            .map(|(n, step)| (format!("steps[{n}].path"), &mut step.path));
        let verified = self
            .verified
            .iter_mut()
            .enumerate()
            .map(|(n, path)| (format!("verified[{n}]"), path));
        let own = self.path.iter_mut().map(|path| ("path".to_owned(), path));
        let is_put = self.op == Op::Put;
        let mut problems = Vec::new();
        for (field, typed) in own.chain(anchors).chain(steps).chain(verified) {
            let refusal = match repo.resolve(typed, cwd) {
                Err(error) => error.to_string(),
                Ok(path) if path.is_internal() => {
                    format!("{path} is not part of the project; name one of its files")
                }
                Ok(path) if is_put && path.holds_secrets() => {
                    format!("{path} holds secrets; anchor the note to the code that reads it")
                }
                Ok(path) if repo.absolute(&path).is_dir() => {
                    format!("{path} is a folder; name a file in it")
                }
                Ok(path) => {
                    path.as_str().clone_into(typed);
                    continue;
                }
            };
            problems.push(Problem::new(field, refusal));
        }
        problems
    }

    pub fn retraction(kind: &str, key: Option<&str>) -> Spec {
        let target = Target {
            kind: kind.to_owned(),
            key: key.map(str::to_owned),
            is_final: false,
        };
        Spec {
            op: Op::Retract,
            target: Some(target),
            ..Spec::default()
        }
    }

    /// The fields that are set, as a record holds them.
    pub fn fields(&self) -> Map<String, Value> {
        let Ok(Value::Object(mut fields)) = serde_json::to_value(self) else {
            unreachable!("a struct of plain data")
        };
        fields.retain(|_, value| !value.is_null());
        fields
    }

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

    /// The anchor on `path`, added if there is none.
    pub fn anchor_on(&mut self, path: &str) -> &mut AnchorSpec {
        entry(
            &mut self.anchors,
            |anchor| anchor.path == path,
            || AnchorSpec {
                path: path.to_owned(),
                ..AnchorSpec::default()
            },
        )
    }
}

fn depth_of(value: &Value) -> usize {
    let inner = value
        .as_array()
        .into_iter()
        .flatten()
        .chain(value.as_object().into_iter().flat_map(Map::values));
    1 + inner.map(depth_of).max().unwrap_or_default()
}
