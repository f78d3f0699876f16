//! Works out every change that wiring or unwiring needs, and then makes all of them or none.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, bail};

use super::receipt::{Edited, Receipt};
use super::{Added, Wire, links, names_us};
use crate::repo::{ConfinedPath, Repo, disk};
use crate::text;

const MAX_CONFIG_BYTES: u64 = 16 << 20;
const BOM: &str = "\u{feff}";

pub struct Plan {
    repo: Repo,
    pub changes: Vec<Change>,
    /// Files of the user's that have a name we would have used.
    pub left_alone: Vec<String>,
    /// Files that a link from the clone puts outside the repository, each with that link.
    pub behind_links: Vec<(String, PathBuf)>,
    /// The files that hold an earlier tool's wiring, and are copied before they change.
    pub backups: BTreeSet<String>,
    /// What to store before the changes are made; `None` when unwiring.
    receipt: Option<Receipt>,
    folders_to_prune: Vec<PathBuf>,
}

pub struct Change {
    pub path: String,
    /// With links followed, so that a link stays a link.
    file: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
}

/// A file on disk, and the wires that lead to it. Through links, several may.
struct Target<'a> {
    path: &'a str,
    file: PathBuf,
    current: Option<String>,
    wires: Vec<&'a Wire>,
}

impl Plan {
    pub fn to_wire(repo: &Repo, wires: &[Wire]) -> Result<Plan> {
        let (mut plan, stored) = (Plan::empty(repo), Receipt::load(repo));
        let mut receipt = stored.clone();
        let wires = plan.within_reach(wires);
        for target in targets(repo, wires)? {
            let mut text = target.current.clone();
            for wire in &target.wires {
                let (bom, plain) = split_bom(text.as_deref());
                plan.backups.extend(
                    plain
                        .filter(|plain| wire.edit.has_old_wiring(plain))
                        .map(|_| target.path.to_owned()),
                );
                match wire
                    .edit
                    .add(plain)
                    .with_context(|| cannot_edit(&wire.path))?
                {
                    Added::Done(edited) => text = edited.map(|edited| format!("{bom}{edited}")),
                    Added::Taken => plan.left_alone.push(wire.path.clone()),
                }
            }
            if let Some(written) = text.clone().filter(|_| text != target.current) {
                let original = match receipt.files.get(target.path) {
                    Some(known) if Some(&known.written) == target.current.as_ref() => {
                        known.original.clone()
                    }
                    Some(_) => target.without_ours(&receipt)?,
                    None => target.current.clone(),
                };
                receipt
                    .files
                    .insert(target.path.to_owned(), Edited { original, written });
                receipt.created_folders.extend(
                    folders_of(target.path)
                        .filter(|it| !repo.root().join(it).exists())
                        .map(str::to_owned),
                );
            }
            plan.change(target, text)?;
        }
        plan.receipt = (receipt != stored).then_some(receipt);
        Ok(plan)
    }

    pub fn to_unwire(repo: &Repo, wires: &[Wire]) -> Result<Plan> {
        let (mut plan, receipt) = (Plan::empty(repo), Receipt::load(repo));
        let wires = plan.within_reach(wires);
        let is_relevant = |wire: &&Wire| {
            disk::read_limited(&repo.root().join(&wire.path), MAX_CONFIG_BYTES)
                .is_ok_and(|bytes| names_us(&bytes))
        };
        for target in targets(repo, wires.iter().copied().filter(is_relevant))? {
            let mut text = target.without_ours(&receipt)?;
            if text.is_none() && target.current.is_some() {
                // In a clone there is no receipt, and git keeps no empty folder.
                let folders = folders_of(target.path).filter(|_| {
                    !receipt.files.contains_key(target.path) && Path::new(target.path).is_relative()
                });
                plan.folders_to_prune
                    .extend(folders.map(|folder| repo.root().join(folder)));
                // Deleting the target of a link would leave the link broken.
                text = repo.root().join(target.path).is_symlink().then(|| {
                    if target.path.ends_with(".json") {
                        "{}\n"
                    } else {
                        ""
                    }
                    .to_owned()
                });
            }
            plan.change(target, text)?;
        }
        plan.folders_to_prune.extend(
            receipt
                .created_folders
                .iter()
                .filter(|it| {
                    wires
                        .iter()
                        .any(|wire| folders_of(&wire.path).any(|own| own == *it))
                })
                .map(|it| repo.root().join(it)),
        );
        plan.folders_to_prune.sort_by(|a, b| b.cmp(a));
        Ok(plan)
    }

    fn empty(repo: &Repo) -> Plan {
        Plan {
            repo: repo.clone(),
            changes: Vec::new(),
            left_alone: Vec::new(),
            behind_links: Vec::new(),
            backups: BTreeSet::new(),
            receipt: None,
            folders_to_prune: Vec::new(),
        }
    }

    fn within_reach<'a>(&mut self, wires: &'a [Wire]) -> Vec<&'a Wire> {
        let mut reachable = Vec::new();
        for wire in wires {
            match links::tracked_way_out(&self.repo, &wire.path) {
                Some(link) => self.behind_links.push((wire.path.clone(), link)),
                None => reachable.push(wire),
            }
        }
        reachable
    }

    fn change(&mut self, target: Target, after: Option<String>) -> Result<()> {
        if after == target.current {
            return Ok(());
        }
        // Replacing a file needs no right to write to it, so its mode has to be respected here.
        if fs::metadata(&target.file).is_ok_and(|metadata| metadata.permissions().readonly()) {
            bail!(
                "{}: it is read-only; make it writable",
                cannot_edit(target.path)
            );
        }
        self.changes.push(Change {
            path: target.path.to_owned(),
            file: target.file,
            before: target.current,
            after,
        });
        Ok(())
    }

    pub fn apply(&self) -> Result<()> {
        if let Some(receipt) = &self.receipt {
            receipt
                .save(&self.repo)
                .with_context(|| format!("cannot write in {}", self.repo.state_dir().display()))?;
        }
        self.back_up().with_context(|| {
            format!(
                "nothing was changed, because {} cannot be written",
                backup_folder(&self.repo).display()
            )
        })?;
        for (done, change) in self.changes.iter().enumerate() {
            if let Err(error) = put(&change.file, change.after.as_deref()) {
                let undone = self.changes[..done]
                    .iter()
                    .all(|earlier| put(&earlier.file, earlier.before.as_deref()).is_ok());
                let others = if undone {
                    "the other files are as they were"
                } else {
                    "`coldstart unwire` puts the others back"
                };
                bail!("cannot write {}: {error}; {others}", change.path);
            }
        }
        // This fails, as it should, for a folder that holds anything else.
        self.folders_to_prune
            .iter()
            .for_each(|folder| drop(fs::remove_dir(folder)));
        Ok(())
    }

    fn back_up(&self) -> io::Result<()> {
        for change in self
            .changes
            .iter()
            .filter(|change| self.backups.contains(&change.path))
        {
            backup_folder(&self.repo).create_ignored_dir()?;
            // The ending keeps clients from loading the copy, and a number keeps an earlier copy.
            let mut copies = (1..).map(|number| {
                backup_folder(&self.repo).join(format!("{}.bak{number}", change.path))
            });
            let copy = copies
                .find(|copy| !copy.exists())
                .expect("the numbers never run out");
            copy.parent().create_dir_all()?;
            copy.write_durably(change.before.as_deref().unwrap_or_default().as_bytes())?;
        }
        Ok(())
    }
}

impl Change {
    /// With secrets masked, since the lines around ours may be another server's settings.
    pub fn diff(&self) -> String {
        let side = |text: &Option<String>, prefix| {
            text.as_ref().map_or("/dev/null".to_owned(), |_| {
                format!("{prefix}/{}", self.path)
            })
        };
        let masked =
            |text: &Option<String>| text::redact_settings(text.clone().unwrap_or_default());
        let [before, after] = [&self.before, &self.after].map(masked);
        let diff = similar::TextDiff::from_lines(&before, &after);
        diff.unified_diff()
            .header(&side(&self.before, "a"), &side(&self.after, "b"))
            .to_string()
    }
}

impl Target<'_> {
    /// The original if the file is as we left it, and in any case with our parts taken out.
    fn without_ours(&self, receipt: &Receipt) -> Result<Option<String>> {
        let known = self
            .wires
            .iter()
            .find_map(|wire| receipt.files.get(&wire.path));
        let original = known.and_then(|known| known.original.as_deref());
        let is_untouched = known.is_some_and(|known| Some(&known.written) == self.current.as_ref());
        let mut text = if is_untouched {
            original.map(str::to_owned)
        } else {
            self.current.clone()
        };
        for wire in &self.wires {
            let (bom, Some(plain)) = split_bom(text.as_deref()) else {
                break;
            };
            let rest = wire
                .edit
                .remove(plain, split_bom(original).1)
                .with_context(|| cannot_edit(&wire.path))?;
            text = rest.map(|rest| format!("{bom}{rest}"));
        }
        Ok(text)
    }
}

fn targets<'a>(repo: &Repo, wires: impl IntoIterator<Item = &'a Wire>) -> Result<Vec<Target<'a>>> {
    let mut targets: Vec<Target> = Vec::new();
    for wire in wires {
        let (file, current) =
            read(&repo.root().join(&wire.path)).with_context(|| cannot_edit(&wire.path))?;
        match targets.iter_mut().find(|target| target.file == file) {
            Some(target) => target.wires.push(wire),
            None => targets.push(Target {
                path: &wire.path,
                file,
                current,
                wires: vec![wire],
            }),
        }
    }
    Ok(targets)
}

fn read(path: &Path) -> Result<(PathBuf, Option<String>)> {
    let Some(file) = disk::if_found(dunce::canonicalize(path))? else {
        if path.is_symlink() {
            bail!("it is a link to nothing; repair or remove the link");
        }
        return Ok((path.to_owned(), None));
    };
    let text = String::from_utf8(disk::read_limited(&file, MAX_CONFIG_BYTES)?)
        .ok()
        .context("it is not UTF-8 text; save it as UTF-8")?;
    Ok((file, Some(text)))
}

fn split_bom(text: Option<&str>) -> (&'static str, Option<&str>) {
    text.and_then(|text| text.strip_prefix(BOM))
        .map_or(("", text), |plain| (BOM, Some(plain)))
}

pub fn backup_folder(repo: &Repo) -> ConfinedPath {
    repo.state_dir().join("backup").private()
}

fn put(file: &Path, text: Option<&str>) -> io::Result<()> {
    let Some(text) = text else {
        return fs::remove_file(file);
    };
    fs::create_dir_all(file.parent().unwrap_or(file))?;
    ConfinedPath::chosen(file).write_durably(text.as_bytes())
}

fn folders_of(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at])
}

fn cannot_edit(path: &str) -> String {
    format!("{path} cannot be edited")
}
