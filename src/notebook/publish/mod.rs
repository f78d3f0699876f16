//! Turns private notes into shared ones, which only their owner does. What is published is the note
//! as it reads now; its earlier drafts stay on this machine.

mod prune;

use std::collections::BTreeSet;

use anyhow::{Result, ensure};

use super::lock::{WriteLock, cannot_write};
use super::marks::Privacy;
use super::{Note, Notebook, Notes, Record, carry, id, layout};

#[derive(Default)]
pub struct Published {
    pub shared: Vec<String>,
    /// Each id with the reason why it stays private.
    pub refused: Vec<(String, String)>,
}

/// Of the notes that have something to publish.
pub fn private_ids(notes: &Notes) -> Vec<String> {
    let private = notes.all.iter().filter(|note| match note.private {
        Some(Privacy::Wholly) => note.is_active(),
        Some(Privacy::Partly) => true,
        None => false,
    });
    private.map(|note| note.id.clone()).collect()
}

impl Notebook {
    pub fn share_all(&self) -> Result<Published> {
        self.share_chosen(|_, notes| private_ids(notes))
    }

    /// All but those that were asked to be private.
    pub(super) fn share_impersonal(&self) -> Result<Published> {
        self.share_chosen(Notebook::impersonal_ids)
    }

    pub fn share(&self, ids: &[String]) -> Result<Published> {
        self.share_chosen(|_, _| ids.to_vec())
    }

    fn impersonal_ids(&self, notes: &Notes) -> Vec<String> {
        let mut ids = private_ids(notes);
        ids.retain(|id| notes.get(id).is_some_and(|note| !self.is_personal(note)));
        ids
    }

    pub fn is_personal(&self, note: &Note) -> bool {
        let records = self.history(note).records;
        let mut lineages = records.iter().filter_map(Record::lineage);
        lineages.any(|lineage| lineage.personal)
    }

    fn share_chosen(
        &self,
        choose: impl FnOnce(&Notebook, &Notes) -> Vec<String>,
    ) -> Result<Published> {
        let mut lock = self.lock()?;
        if !lock.standing.shares() {
            lock.standing.require_shared()?;
        }
        lock.lock_shared()?;
        let notes = lock.notebook.load()?;
        let mut published = Published::default();
        let chosen = choose(&lock.notebook, &notes);
        let mut staying = BTreeSet::from_iter(private_ids(&notes));
        for id in &chosen {
            staying.remove(id);
        }
        for id in chosen {
            lock.require_private_store()?;
            let Some(note) = notes.get(&id) else {
                continue;
            };
            if let Some(target) = private_link(note, &notes, &staying) {
                let reason = format!("it names the private note {target}; share that too");
                published.refused.push((id, reason));
                continue;
            }
            match records_to_publish(&lock, note) {
                Ok((shared_id, records)) => {
                    publish(&lock, &id, &shared_id, &records)?;
                    published.shared.push(shared_id);
                }
                Err(reason) => published.refused.push((id, reason)),
            }
        }
        Ok(published)
    }
}

impl WriteLock {
    /// For the commands that change private logs other than by adding to them.
    pub(super) fn require_private_store(&self) -> Result<()> {
        let folder = self.notebook.private_folder();
        ensure!(
            self.private == *folder,
            "cannot write to {}; check its permissions, and run this outside any sandbox",
            folder.display()
        );
        Ok(())
    }
}

/// An id is made of a title's words, and the team could not follow the link.
fn private_link<'a>(note: &Note, notes: &'a Notes, staying: &BTreeSet<String>) -> Option<&'a str> {
    let flows = note.facets.iter().flat_map(|facet| &facet.flows);
    let features = note.features.iter().map(|feature| &feature.concept_id);
    let links = flows.chain(features).chain(&note.superseded_by);
    let mut targets = links.filter_map(|link| notes.named(link));
    let target =
        targets.find(|it| it.private == Some(Privacy::Wholly) && staying.contains(&it.id))?;
    Some(&target.id)
}

/// With the id under which they are shared.
fn records_to_publish(lock: &WriteLock, note: &Note) -> Result<(String, Vec<Record>), String> {
    let shared_id = match note.private {
        None => return Err("it is shared already".to_owned()),
        Some(Privacy::Wholly) if !note.is_active() => return Err(format!("it is {}", note.status)),
        Some(Privacy::Wholly) => id::portable(&note.id),
        Some(Privacy::Partly) => note.id.clone(),
    };
    let history = lock.notebook.history(note).records;
    if history.iter().any(|it| it.note_type != note.note_type) {
        return Err("a shared note of another type has its id; write it again".to_owned());
    }
    let records = prune::present_state(&note.id, &shared_id, &history);
    if let Some(what) = records.iter().find_map(Record::secret) {
        return Err(format!("it holds what looks like {what}; correct it first"));
    }
    Ok((shared_id, records))
}

/// The private log goes last, so that a kill leaves the note in both stores.
fn publish(lock: &WriteLock, id: &str, shared_id: &str, records: &[Record]) -> Result<()> {
    for (number, record) in records.iter().enumerate() {
        let is_restamp = number > 0 && record.is_wordless();
        let name = lock.add_shared(shared_id, record, is_restamp)?;
        lock.keep_until_committed(shared_id, &name, record)?;
    }
    let log = layout::log_file(&lock.private, id);
    let drafts = layout::drafts_folder(&lock.private);
    drafts
        .create_dir()
        .and_then(|()| carry::copy_lines(&log, &drafts.join(layout::log_name(shared_id))))
        .and_then(|()| log.remove_all())
        .map_err(|error| cannot_write(&lock.private, &error))
}
