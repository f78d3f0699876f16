//! Which of the noted files are gone, for a `stat` of each of their folders, and where they went.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::{Catalog, NoteIndex};
use crate::notebook::{Checker, Renames};
use crate::repo::{FileStamp, FileStamper, RepoPath};
use crate::store::table::SlicesWriter;
use crate::store::{self, cache_file};

const FILE: &str = "notes.anchors";
/// Looking takes a sweep of the tree, so a hook looks again this seldom while the same files are
/// gone.
const LOOK_AGAIN_AFTER: Duration = Duration::from_secs(3600);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Anchors {
    /// For each of the catalog's folders, with the paths that are gone from it.
    folders: Vec<(FileStamp, Vec<String>)>,
    /// With the time when they were looked for.
    renames: Option<(SystemTime, Renames)>,
}

pub fn folders(index: &NoteIndex) -> SlicesWriter {
    let active = (0..index.len()).filter(|&note| index.is_active(note));
    let paths: BTreeSet<RepoPath> = active
        .flat_map(|note| index.card(note).paths)
        .filter_map(RepoPath::new)
        .collect();
    let mut folders: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for path in &paths {
        folders
            .entry(path.as_str().strip_suffix(path.name()).unwrap_or_default())
            .or_default()
            .push(path.name());
    }
    let mut written = SlicesWriter::default();
    for folder in &folders {
        written.push(&store::encode(&folder));
    }
    written
}

impl Catalog {
    pub(super) fn gone_paths(&self) -> impl Iterator<Item = &str> {
        self.anchors()
            .folders
            .iter()
            .flat_map(|(_, gone)| gone)
            .map(String::as_str)
    }

    fn anchors(&self) -> &Anchors {
        self.anchors.get_or_init(|| self.refreshed_anchors())
    }

    /// What was stored, with a new look into each folder that has changed since.
    fn refreshed_anchors(&self) -> Anchors {
        let stored = cache_file::read(&self.cache.join(FILE), self.stored.digest);
        let mut anchors: Anchors = stored
            .map(|bytes| store::decode(&bytes))
            .unwrap_or_default();
        anchors
            .folders
            .resize_with(self.stored.folders.len(), Default::default);
        let stamper = FileStamper::new(self.repo.root());
        let mut has_news = false;
        for (number, (stamp, gone)) in anchors.folders.iter_mut().enumerate() {
            let encoded = self.stored.folders.get(number);
            let (folder, names) = postcard::take_from_bytes::<&str>(encoded).unwrap_or_default();
            let earlier = std::mem::replace(stamp, stamper.folder(folder));
            if stamp.proves_same_as(earlier) {
                continue;
            }
            let now = self.gone_from(folder, store::decode(names));
            if now != *gone {
                anchors.renames = None;
            }
            *gone = now;
            has_news = true;
        }
        if has_news {
            self.save(&anchors);
        }
        anchors
    }

    fn gone_from(&self, folder: &str, names: Vec<String>) -> Vec<String> {
        let paths = names.into_iter().map(|name| [folder, &name].concat());
        paths
            .filter(|path| !self.repo.root().join(path).is_file())
            .collect()
    }

    pub(super) fn look_for_renames(&self, checker: &Checker) -> Renames {
        if self.gone_paths().next().is_none() {
            return Renames::new();
        }
        if checker.is_hurried()
            && let Some((time, known)) = &self.anchors().renames
            && time.elapsed().is_ok_and(|age| age < LOOK_AGAIN_AFTER)
            && known.values().all(|new| self.repo.is_file(new))
        {
            return known.clone();
        }
        let renames = checker.renamed_paths(&self.load_all(self.written_on(self.gone_paths())));
        if checker.has_index() {
            self.save(&Anchors {
                renames: Some((SystemTime::now(), renames.clone())),
                ..self.anchors().clone()
            });
        }
        renames
    }

    fn save(&self, anchors: &Anchors) {
        cache_file::write(
            &self.cache.join(FILE),
            self.stored.digest,
            &store::encode(anchors),
        );
    }
}
