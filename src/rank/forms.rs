//! Which other forms of a term count as the term. "Loader" belongs to "load" and "header" not to
//! "head", which shows in whether a repository uses them in the same files.

use super::terms::{Postings, count_in};
use crate::index::{Field, Index, Query};
use crate::text;

/// Of the files with a rarer form, at least this share has the term too.
const MIN_SHARED: f32 = 0.8;
/// So few files with a term say nothing about its forms.
const FEW_FILES: usize = 2;

/// `own` are the files whose text holds the term. A long query has words enough without other forms.
pub fn forms_of(index: &Index, query: &Query, term: &str, own: &Postings) -> Vec<String> {
    let is_rare = own.len() <= FEW_FILES;
    if !query.is_short() && !own.is_empty() {
        return Vec::new();
    }
    let mut forms = text::inflections(term);
    let derived = text::derivations(term).into_iter();
    forms.extend(derived.filter(|form| is_rare || goes_with(index, form, own)));
    forms.retain(|form| {
        let mut holding = index.unordered_postings(Field::Text, form);
        !query.has_term(form) && holding.next().is_some()
    });
    forms
}

fn goes_with(index: &Index, form: &str, own: &Postings) -> bool {
    let mut holding = 0;
    let mut shared = 0;
    for (file, _) in index.unordered_postings(Field::Text, form) {
        holding += 1;
        shared += usize::from(count_in(own, file) > 0);
    }
    holding <= own.len() && shared as f32 >= holding as f32 * MIN_SHARED
}

/// Another form counts once in a file, however often it stands there.
pub fn add_forms(index: &Index, field: Field, forms: &[String], postings: &mut Postings) {
    if forms.is_empty() {
        return;
    }
    for form in forms {
        let files = index.unordered_postings(field, form);
        postings.extend(files.map(|(file, _)| (file, 1)));
    }
    postings.sort_by_key(|&(file, _)| file);
    postings.dedup_by(|later, first| {
        let is_same_file = later.0 == first.0;
        if is_same_file {
            first.1 += later.1;
        }
        is_same_file
    });
}
