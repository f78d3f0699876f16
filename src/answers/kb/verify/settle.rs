//! A spec whose `op` is `settle`: it corrects some parts of a note and confirms the others, so that
//! one `kb write` can answer all that an edit has put in doubt.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::choice::{self, Choice, Judged};
use super::corrections::Corrections;
use super::{active_note, despite_breaches, stamp, what_remains, why_needless};
use crate::notebook::fold::unite;
use crate::notebook::write::{Audience, Checked, Outcome, PLACEHOLDER, Writer};
use crate::notebook::{Checker, Note, NoteType, Op, State};
use crate::text;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settlement {
    #[serde(rename = "op")]
    _op: String,
    id: String,
    /// The claims that were checked, if not all were.
    #[serde(default)]
    only: Vec<String>,
    #[serde(default)]
    text: BTreeMap<String, String>,
    #[serde(default)]
    symbols: BTreeMap<String, String>,
    /// It had an `only`, even if nothing is left of that.
    #[serde(skip)]
    names_some: bool,
}

pub fn is_settlement(spec: &Value) -> bool {
    spec.get("op").is_some_and(|op| op == "settle")
}

/// `audience` is that of the corrections, if it was asked for. A failure of the disk is reported as
/// any other refusal is, since part of the settlement may have landed.
pub fn settle(
    spec: &Value,
    audience: Option<Audience>,
    writer: &mut Writer,
    checker: &Checker,
) -> Outcome {
    let mut settling = Settling {
        writer,
        checker,
        audience,
        warnings: Vec::new(),
        is_private: false,
    };
    match settling.settle(spec) {
        Ok(id) => Outcome::Written {
            op: Op::Put,
            id,
            private: settling.is_private,
            warnings: settling.warnings,
        },
        Err(error) => Outcome::refused(&text::redact(&format!("{error:#}"))),
    }
}

impl Settlement {
    /// What an earlier call has rewritten needs no confirming, and must not be overwritten.
    fn use_present_names(&mut self, claims: &[Judged]) -> Result<()> {
        self.names_some = !self.only.is_empty();
        let only = self
            .only
            .iter()
            .filter_map(|name| choice::present_name(name, claims));
        self.only = only.collect();
        let mut texts = BTreeMap::new();
        for (name, text) in std::mem::take(&mut self.text) {
            let Some(present) = choice::present_name(&name, claims) else {
                bail!(
                    "`{}` has been rewritten since it was shown; `coldstart kb show {}` has it now",
                    text::one_line(&name),
                    text::shell_word(&self.id)
                );
            };
            texts.insert(present, text);
        }
        self.text = texts;
        Ok(())
    }
}

struct Settling<'a, 'w> {
    writer: &'a mut Writer<'w>,
    checker: &'a Checker<'a>,
    audience: Option<Audience>,
    warnings: Vec<String>,
    is_private: bool,
}

impl Settling<'_, '_> {
    /// Returns the id of the note.
    fn settle(&mut self, spec: &Value) -> Result<String> {
        let mut settlement = Settlement::deserialize(spec).context(
            r#"a settlement is {"op": "settle", "id": ID}, and may have `only`, `text` and `symbols`"#,
        )?;
        for (key, given) in settlement.text.iter().chain(&settlement.symbols) {
            ensure!(
                !matches!(given.trim(), PLACEHOLDER | "..."),
                "`{key}` is still {PLACEHOLDER}; put what is true now in its place, or \"\" to withdraw it"
            );
        }
        let note = active_note(self.writer.notes(), &settlement.id)?;
        let report = self.checker.report(&note);
        why_needless(&report)?;
        let claims = choice::all_claims(&report, self.checker);
        settlement.use_present_names(&claims)?;
        let mut corrections =
            Corrections::new(&note, &claims, &settlement.text, &settlement.symbols)?;
        let choice = choice_of(&settlement, &claims, &corrections);
        let is_for_none = settlement.names_some && choice.names.is_empty();
        let mut chosen = Vec::new();
        if !is_for_none && (!claims.is_empty() || corrections.is_empty()) {
            chosen = choice.among(&note, &claims)?;
        }
        leave_invariants_on_other_files(&mut chosen, &note);
        corrections.split(&chosen, self.checker);
        let mut confirmed = chosen.clone();
        confirmed.retain(|(claim, _)| !corrections.changes(claim));
        choice::place(&confirmed, self.checker)?;

        let checked = choice::as_checked(&chosen);
        self.follow_moves(&note, &chosen)?;
        // A new text may repeat a private one without replacing it, which the writer cannot see.
        let private = corrections.take_private(self.writer.shared_view(&note.id).as_ref());
        for (part, audience) in [
            (&corrections, self.audience),
            (&private, Some(Audience::Owner)),
        ] {
            for spec in part.specs(self.writer.notes()) {
                let outcome = self.writer.correct(&spec, audience, &checked)?;
                self.take(outcome)?;
            }
        }
        let is_reworded = choice::NOTE_FIELDS
            .iter()
            .any(|&it| settlement.text.contains_key(it));
        confirmed.retain(|(claim, _)| !is_reworded || claim.is_invariant());
        self.warnings.extend(despite_breaches(&confirmed));
        self.confirm(&note, checked)?;
        let remaining = what_remains(&note.id, self.writer.notes(), self.checker);
        self.warnings.extend(remaining);
        Ok(note.id)
    }

    /// The claims of a file note must be in the note of their new file before they are corrected.
    fn follow_moves(&mut self, note: &Note, chosen: &[&Judged]) -> Result<()> {
        let mut moved = chosen.to_vec();
        moved.retain(|it| it.1.moved_to.is_some() && choice::place_of(it, self.checker).is_some());
        if note.note_type != NoteType::File || moved.is_empty() {
            return Ok(());
        }
        let stamped = stamp(note, &moved, self.writer, self.checker)?;
        for id in stamped.new_homes {
            self.warnings
                .push(format!("its code has moved, so it is now in note {id}"));
        }
        Ok(())
    }

    /// Stamps those of the claims that the corrections have not.
    fn confirm(&mut self, before: &Note, mut checked: Checked) -> Result<()> {
        let Some(note) = self
            .writer
            .notes()
            .get(&before.id)
            .filter(|it| it.is_active())
            .cloned()
        else {
            return Ok(());
        };
        let claims = choice::all_claims(&self.checker.report(&note), self.checker);
        for (claim, _) in &claims {
            // It has just been written against the code as it is.
            if claim.is_invariant() && before.invariants.iter().all(|old| old != claim.text) {
                checked.insert((claim.path.to_owned(), claim.tag()));
            }
        }
        let mut due: Vec<&Judged> = claims.iter().collect();
        due.retain(|(claim, verdict)| {
            let is_checked = checked.contains(&(claim.path.to_owned(), claim.tag()));
            is_checked && !matches!(verdict.state, State::Fresh | State::Missing)
        });
        if !due.is_empty() {
            let stamped = stamp(&note, &due, self.writer, self.checker)?;
            unite(&mut self.warnings, stamped.warnings);
        }
        Ok(())
    }

    fn take(&mut self, outcome: Outcome) -> Result<()> {
        match outcome {
            Outcome::Written {
                private, warnings, ..
            } => {
                self.is_private |= private;
                unite(&mut self.warnings, warnings);
                Ok(())
            }
            Outcome::Rejected { message, .. } | Outcome::Held { message, .. } => bail!(message),
        }
    }
}

/// An invariant that is named beside some claims was held against the changes in their files.
fn leave_invariants_on_other_files(chosen: &mut Vec<&Judged>, note: &Note) {
    let on_code = chosen.iter().filter(|(claim, _)| !claim.is_invariant());
    let paths: Vec<&str> = on_code.map(|(claim, _)| claim.path).collect();
    if paths.is_empty() {
        return;
    }
    chosen.retain(|(claim, _)| {
        let mut lagging = note.lagging_invariants.iter();
        paths.contains(&claim.path)
            || lagging.any(|it| it.text == claim.text && it.path == claim.path)
    });
}

/// A claim that is corrected has been checked, whether or not `only` lists it.
fn choice_of(settlement: &Settlement, claims: &[Judged], corrections: &Corrections) -> Choice {
    let mut names = settlement.only.clone();
    if settlement.names_some {
        let corrected = claims
            .iter()
            .filter(|(claim, _)| corrections.changes(claim));
        names.extend(corrected.map(|(claim, _)| claim.name()));
    }
    Choice {
        names,
        ..Choice::default()
    }
}
