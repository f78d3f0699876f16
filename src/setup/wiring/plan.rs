//! Works out every change that wiring or unwiring needs, and then makes all of them or none.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, bail};

use super::config_file::{ConfigFile, may_hold_ours, with_bom_of, without_bom};
use super::{Added, SetupScope, Wire, cannot_edit, links, names_us};
use crate::repo::ConfinedPath;
use crate::repo::{EditedFile, Receipt};
use crate::text;

pub struct Plan {
    pub scope: SetupScope,
    pub changes: Vec<PlannedChange>,
    /// Files of the user's that have a name we would have used.
    pub left_alone: Vec<String>,
    pub behind_links: Vec<BehindLink>,
    /// Files that were skipped because they serve all of the user's repositories.
    pub users_own: BTreeSet<String>,
    /// The files that hold an earlier tool's wiring, and are copied before they change.
    pub backups: BTreeSet<String>,
    /// What to store before the changes are made; `None` when unwiring.
    receipt: Option<Receipt>,
    folders_to_prune: Vec<PathBuf>,
}

pub struct PlannedChange {
    pub path: String,
    /// With links followed, so that a link stays a link.
    real_path: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
}

/// A file that a link from the clone puts outside the working tree.
pub struct BehindLink {
    pub path: String,
    pub link: PathBuf,
}

impl Plan {
    pub fn to_wire(scope: &SetupScope, wires: &[Wire]) -> Result<Plan> {
        let mut plan = Plan::empty(scope);
        let stored = Receipt::load(&scope.receipt_folder);
        let mut receipt = stored.clone();
        let wires = plan.within_reach(wires, &stored);
        for file in ConfigFile::read_all(&scope.root, &wires)? {
            let mut text = plan.add_ours(&file)?;
            let has_lost_ours =
                text != file.current && !text.as_ref().is_some_and(|it| names_us(it.as_bytes()));
            if has_lost_ours && receipt.files.contains_key(file.path) {
                // `unwire` will pass it by, so it gets its own bytes back now.
                text = file.without_ours(&receipt)?;
            }
            if let Some(written) = &text
                && text != file.current
            {
                record(&mut receipt, &file, written, &scope.root)?;
            }
            plan.change(file, text)?;
        }
        if receipt != stored {
            plan.receipt = Some(receipt);
        }
        Ok(plan)
    }

    pub fn to_unwire(scope: &SetupScope, wires: &[Wire]) -> Result<Plan> {
        let root = &scope.root;
        let mut plan = Plan::empty(scope);
        let receipt = Receipt::load(&scope.receipt_folder);
        let wires = plan.within_reach(wires, &receipt);
        let mut relevant = wires.clone();
        relevant.retain(|wire| may_hold_ours(&root.join(&wire.path)));
        for file in ConfigFile::read_all(root, &relevant)? {
            let mut text = file.without_ours(&receipt)?;
            if text.is_none() && file.current.is_some() {
                // In a clone there is no receipt, and git keeps no empty folder.
                if !receipt.files.contains_key(file.path) && Path::new(file.path).is_relative() {
                    let folders = folders_of(file.path).map(|folder| root.join(folder));
                    plan.folders_to_prune.extend(folders);
                }
                // Deleting the target of a link would leave the link broken.
                if root.join(file.path).is_symlink() {
                    text = Some(empty_content(file.path).to_owned());
                }
            }
            plan.change(file, text)?;
        }
        for created in &receipt.created_folders {
            let mut our_folders = wires.iter().flat_map(|wire| folders_of(&wire.path));
            if our_folders.any(|folder| folder == created) {
                plan.folders_to_prune.push(root.join(created));
            }
        }
        // Inner folders go first.
        plan.folders_to_prune.sort_by(|a, b| b.cmp(a));
        Ok(plan)
    }

    fn empty(scope: &SetupScope) -> Plan {
        Plan {
            scope: scope.clone(),
            changes: Vec::new(),
            left_alone: Vec::new(),
            behind_links: Vec::new(),
            users_own: BTreeSet::new(),
            backups: BTreeSet::new(),
            receipt: None,
            folders_to_prune: Vec::new(),
        }
    }

    fn within_reach<'a>(&mut self, wires: &'a [Wire], receipt: &Receipt) -> Vec<&'a Wire> {
        let mut reachable = Vec::new();
        for wire in wires {
            match links::tracked_way_out(&self.scope, &wire.path) {
                Some(link) => self.behind_links.push(BehindLink {
                    path: wire.path.clone(),
                    link,
                }),
                None if links::is_users_own(&self.scope, &wire.path)
                    && !receipt.files.contains_key(&wire.path) =>
                {
                    self.users_own.insert(wire.path.clone());
                }
                None => reachable.push(wire),
            }
        }
        reachable
    }

    /// Returns the text that the file should have, and notes what is backed up or left alone.
    fn add_ours(&mut self, file: &ConfigFile) -> Result<Option<String>> {
        let mut text = file.current.clone();
        for wire in &file.wires {
            let plain = text.as_deref().map(without_bom);
            if plain.is_some_and(|plain| wire.edit.has_old_wiring(plain)) {
                self.backups.insert(file.path.to_owned());
            }
            let added = wire
                .edit
                .add(plain)
                .with_context(|| cannot_edit(&wire.path))?;
            match added {
                Added::Done(edited) => {
                    text = edited.map(|edited| with_bom_of(text.as_deref(), edited));
                }
                Added::Taken if self.left_alone.contains(&wire.path) => {}
                Added::Taken => self.left_alone.push(wire.path.clone()),
            }
        }
        Ok(text)
    }

    fn change(&mut self, file: ConfigFile, after: Option<String>) -> Result<()> {
        if after == file.current {
            return Ok(());
        }
        // Replacing a file needs no right to write to it, so its mode has to be respected here.
        if fs::metadata(&file.real_path).is_ok_and(|metadata| metadata.permissions().readonly()) {
            bail!(
                "{}: it is read-only; make it writable",
                cannot_edit(file.path)
            );
        }
        self.changes.push(PlannedChange {
            path: file.path.to_owned(),
            real_path: file.real_path,
            before: file.current,
            after,
        });
        Ok(())
    }

    /// Whether it changes a file that has some of our wiring already.
    pub fn updates_our_wiring(&self) -> bool {
        let signs = ["coldstart hook", "coldstart find", "coldstart kb repair"];
        let mut texts = self.changes.iter().filter_map(|it| it.before.as_deref());
        texts.any(|text| signs.iter().any(|it| text.contains(it)))
    }

    pub fn apply(&self) -> Result<()> {
        if let Some(receipt) = &self.receipt {
            let folder = self.scope.receipt_folder.parent();
            receipt
                .save(&self.scope.receipt_folder)
                .with_context(|| format!("cannot write in {}", folder.display()))?;
        }
        self.back_up().with_context(|| {
            format!(
                "nothing was changed, because {} cannot be written",
                self.scope.backup_folder.display()
            )
        })?;
        for (done, change) in self.changes.iter().enumerate() {
            if let Err(error) = put(&change.real_path, change.after.as_deref()) {
                let others = match roll_back(&self.changes[..done]) {
                    Ok(()) => "the other files are as they were",
                    Err(_) => "`coldstart unwire` puts the others back",
                };
                bail!("cannot write {}: {error}; {others}", change.path);
            }
        }
        for folder in &self.folders_to_prune {
            // This fails, as it should, for a folder that holds anything else.
            let _ = fs::remove_dir(folder);
        }
        Ok(())
    }

    fn back_up(&self) -> io::Result<()> {
        let folder = &self.scope.backup_folder;
        for change in &self.changes {
            if !self.backups.contains(&change.path) {
                continue;
            }
            folder.create_ignored_dir()?;
            // The ending keeps clients from loading the copy, and a number keeps an earlier copy.
            let copy = (1..)
                .map(|number| folder.join(format!("{}.bak{number}", change.path)))
                .find(|copy| !copy.exists())
                .expect("the numbers never run out");
            copy.parent().create_dir_all()?;
            copy.write_durably(change.before.as_deref().unwrap_or_default().as_bytes())?;
        }
        Ok(())
    }
}

impl PlannedChange {
    /// With secrets masked, since the lines around ours may be another server's settings.
    pub fn diff(&self) -> String {
        let before = text::redact_settings(self.before.clone().unwrap_or_default());
        let after = text::redact_settings(self.after.clone().unwrap_or_default());
        let old_name = self.name_in_diff("a", self.before.as_deref());
        let new_name = self.name_in_diff("b", self.after.as_deref());
        let diff = similar::TextDiff::from_lines(&before, &after);
        diff.unified_diff().header(&old_name, &new_name).to_string()
    }

    fn name_in_diff(&self, side: &str, text: Option<&str>) -> String {
        match text {
            Some(_) => format!("{side}/{}", self.path),
            None => "/dev/null".to_owned(),
        }
    }
}

/// Notes in the receipt what `file` was without us, and which folders writing it will create.
fn record(receipt: &mut Receipt, file: &ConfigFile, written: &str, root: &Path) -> Result<()> {
    let original = match receipt.files.get(file.path) {
        Some(known) if Some(&known.written) == file.current.as_ref() => known.original.clone(),
        Some(_) => file.without_ours(receipt)?,
        None => file.current.clone(),
    };
    let edited = EditedFile {
        original,
        written: written.to_owned(),
    };
    receipt.files.insert(file.path.to_owned(), edited);
    for folder in folders_of(file.path) {
        if !root.join(folder).exists() {
            receipt.created_folders.insert(folder.to_owned());
        }
    }
    Ok(())
}

fn roll_back(done: &[PlannedChange]) -> io::Result<()> {
    for change in done {
        put(&change.real_path, change.before.as_deref())?;
    }
    Ok(())
}

fn put(file: &Path, text: Option<&str>) -> io::Result<()> {
    let Some(text) = text else {
        return fs::remove_file(file);
    };
    fs::create_dir_all(file.parent().unwrap_or(file))?;
    ConfinedPath::chosen(file).write_durably(text.as_bytes())
}

/// The least that a client accepts in a file of this kind.
fn empty_content(path: &str) -> &'static str {
    if path.ends_with(".json") { "{}\n" } else { "" }
}

fn folders_of(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at])
}
