//! The uses of a field, which the index knows as a variable of its type and not as a symbol.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;

use super::other_uses::QuotedUses;
use super::trees::KEPT;
use super::{MAX_WORK, WORK_OF_A_SEARCHED_FILE};
use crate::answers::trace::tracer::{SymbolPlace, Tracer};
use crate::answers::uses::OtherUses;
use crate::index::{Field, FileId};
use crate::lang::Symbol;
use crate::links::Sought;
use crate::text::{self, Tokeniser, list_some};

const MAX_FILES: usize = 300;
const OTHERS_SHOWN: usize = 3;

#[derive(Serialize)]
pub struct FieldTrace {
    field: FieldUses,
    /// Other fields that the name may mean.
    others: Vec<SymbolPlace>,
}

#[derive(Serialize)]
struct FieldUses {
    #[serde(flatten)]
    place: SymbolPlace,
    #[serde(flatten)]
    uses: QuotedUses,
}

/// `None` if no field goes by the name.
pub fn trace_field(tracer: &Tracer, typed: &str) -> Option<FieldTrace> {
    let mut fields = fields_called(tracer, &Symbol::dotted(typed)).into_iter();
    let (file, qualified) = fields.next()?;
    let place = place_of(tracer, file, &qualified);
    let sought = Sought {
        file,
        qualified: &qualified,
        is_local: false,
        is_value: true,
        shown: &BTreeSet::new(),
        max_files: MAX_WORK / WORK_OF_A_SEARCHED_FILE,
    };
    let uses = OtherUses::of(tracer.flow.links(), &sought);
    let others = fields
        .take(KEPT.further)
        .map(|(file, name)| place_of(tracer, file, &name));
    Some(FieldTrace {
        field: FieldUses {
            place,
            uses: QuotedUses::new(tracer, uses),
        },
        others: others.collect(),
    })
}

/// Source first.
fn fields_called(tracer: &Tracer, dotted: &str) -> Vec<(FileId, String)> {
    let index = tracer.index;
    let mut files: Vec<FileId> = match dotted.rsplit('.').nth(1) {
        Some(owner) => index.files_with(Field::Symbols, owner).collect(),
        None => index
            .files_with(Field::Text, &Tokeniser::default().whole_term(dotted))
            .collect(),
    };
    files.retain(|&it| index.role(it).is_code);
    files.sort_by_key(|&it| (index.role(it).is_secondary(), index.path(it)));
    let mut fields = Vec::new();
    for file in files.into_iter().take(MAX_FILES) {
        for variable in &tracer.facts(file).variables {
            if Symbol::ends_with_name(&variable.qualified, dotted) {
                fields.push((file, variable.qualified.clone()));
            }
        }
    }
    fields
}

/// The first line of its type that has its name.
fn place_of(tracer: &Tracer, file: FileId, qualified: &str) -> SymbolPlace {
    let (owner, name) = qualified.rsplit_once('.').unwrap_or(("", qualified));
    let facts = tracer.facts(file);
    let start = facts
        .defining(owner)
        .next()
        .map_or(1, |(_, it)| it.first_line);
    let source = tracer.text(file);
    let mut lines = (1..).zip(source.lines()).skip(start as usize - 1);
    let found = lines.find(|(_, line)| text::words(line).any(|word| word == name));
    let line = found.map_or(start, |(number, _)| number);
    SymbolPlace {
        name: qualified.to_owned(),
        path: tracer.index.path(file).clone(),
        first_line: line,
        last_line: line,
    }
}

impl fmt::Display for FieldTrace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let FieldUses { place, uses } = &self.field;
        writeln!(f, "{place}")?;
        if !self.others.is_empty() {
            let others = self.others.iter().map(SymbolPlace::to_string);
            writeln!(
                f,
                "Other fields of that name: {}",
                list_some(others, OTHERS_SHOWN)
            )?;
        }
        if uses.found.is_empty() {
            return writeln!(f, "No uses or mentions");
        }
        uses.write(f, &place.path, KEPT.own)
    }
}
