//! Which definitions differ between two versions of a file, by their fingerprints.

use std::collections::BTreeSet;

use crate::lang::Fingerprints;

#[derive(Default)]
pub struct Differences<'a> {
    /// In the order of the file.
    pub edited: Vec<EditedDefinition<'a>>,
    /// The names that are no longer defined.
    pub gone: Vec<&'a str>,
}

pub struct EditedDefinition<'a> {
    pub name: &'a str,
    pub first_line: u32,
    pub is_new: bool,
}

/// A type differs only if no member accounts for it, and members come and go with their owner. A
/// version is `None` if the file was not there, or could not be parsed.
pub fn differences<'a>(
    before: Option<&'a Fingerprints>,
    now: Option<&'a Fingerprints>,
) -> Differences<'a> {
    let names = before.into_iter().chain(now).flat_map(Fingerprints::names);
    let differing: BTreeSet<&str> = names
        .filter(|name| print_of(before, name) != print_of(now, name))
        .collect();
    let mut found = Differences::default();
    for &name in &differing {
        let Some(current) = now.and_then(|it| it.get(name)) else {
            let went_with_its_owner = name.rsplit_once('.').is_some_and(|(owner, _)| {
                print_of(before, owner).is_some() && print_of(now, owner).is_none()
            });
            if !went_with_its_owner {
                found.gone.push(name);
            }
            continue;
        };
        let earlier = before.and_then(|it| it.get(name));
        let is_new = earlier.is_none();
        let definitions = &current.definitions;
        let is_new_in_a_function = is_new && definitions.iter().all(|it| it.local_to.is_some());
        let is_function = definitions.iter().all(|it| it.kind.is_callable());
        if is_new_in_a_function || (!is_function && has_member_among(name, &differing)) {
            continue;
        }
        let mut lines = Vec::new();
        for (at, definition) in definitions.iter().enumerate() {
            if earlier.is_none_or(|it| !it.each.contains(&current.each[at])) {
                lines.push(definition.first_line);
            }
        }
        // Overloads were only removed or reordered, and the first stands for them.
        if lines.is_empty() {
            lines.push(definitions[0].first_line);
        }
        for first_line in lines {
            found.edited.push(EditedDefinition {
                name,
                first_line,
                is_new,
            });
        }
    }
    found.edited.sort_by_key(|it| it.first_line);
    found
}

fn print_of<'a>(version: Option<&'a Fingerprints>, name: &str) -> Option<&'a str> {
    Some(&version?.get(name)?.print)
}

fn has_member_among(owner: &str, names: &BTreeSet<&str>) -> bool {
    let prefix = format!("{owner}.");
    let next = names.range(prefix.as_str()..).next();
    next.is_some_and(|it| it.starts_with(&prefix))
}
