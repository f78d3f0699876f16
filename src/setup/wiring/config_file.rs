//! A file on disk with the wires that lead to it. Through links, several may, and their edits must
//! then be made to one text.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::{Wire, cannot_edit, names_us};
use crate::repo::Receipt;
use crate::repo::disk;

const MAX_CONFIG_BYTES: u64 = 16 << 20;
const BOM: &str = "\u{feff}";

pub struct ConfigFile<'a> {
    /// That of the first wire.
    pub path: &'a str,
    /// With links followed, so that a link stays a link.
    pub real_path: PathBuf,
    /// `None` if it does not exist.
    pub current: Option<String>,
    pub wires: Vec<&'a Wire>,
}

impl<'a> ConfigFile<'a> {
    pub fn read_all(root: &Path, wires: &[&'a Wire]) -> Result<Vec<ConfigFile<'a>>> {
        let mut files: Vec<ConfigFile> = Vec::new();
        for &wire in wires {
            let file = ConfigFile::read(root, wire).with_context(|| cannot_edit(&wire.path))?;
            match files
                .iter_mut()
                .find(|known| known.real_path == file.real_path)
            {
                Some(known) => known.wires.push(wire),
                None => files.push(file),
            }
        }
        Ok(files)
    }

    fn read(root: &Path, wire: &'a Wire) -> Result<ConfigFile<'a>> {
        let mut file = ConfigFile {
            path: &wire.path,
            real_path: root.join(&wire.path),
            current: None,
            wires: vec![wire],
        };
        if let Some(real_path) = disk::if_found(dunce::canonicalize(&file.real_path))? {
            let Ok(text) = String::from_utf8(disk::read_limited(&real_path, MAX_CONFIG_BYTES)?)
            else {
                bail!("it is not UTF-8 text; save it as UTF-8");
            };
            file.real_path = real_path;
            file.current = Some(text);
        } else if file.real_path.is_symlink() {
            bail!("it is a link to nothing; repair or remove the link");
        }
        Ok(file)
    }

    /// The original if the file is as we left it, and in any case with our parts taken out.
    pub fn without_ours(&self, receipt: &Receipt) -> Result<Option<String>> {
        let known = self
            .wires
            .iter()
            .find_map(|wire| receipt.files.get(&wire.path));
        let mut text = match known {
            Some(known) if Some(&known.written) == self.current.as_ref() => known.original.clone(),
            _ => self.current.clone(),
        };
        let original = known
            .and_then(|known| known.original.as_deref())
            .map(without_bom);
        for wire in &self.wires {
            let Some(before) = text else {
                return Ok(None);
            };
            let rest = wire
                .edit
                .remove(without_bom(&before), original)
                .with_context(|| cannot_edit(&wire.path))?;
            text = rest.map(|rest| with_bom_of(Some(&before), rest));
        }
        Ok(text)
    }
}

pub fn may_hold_ours(file: &Path) -> bool {
    disk::read_limited(file, MAX_CONFIG_BYTES).is_ok_and(|bytes| names_us(&bytes))
}

pub fn without_bom(text: &str) -> &str {
    text.strip_prefix(BOM).unwrap_or(text)
}

/// `edited`, with a byte-order mark if the text had one before.
pub fn with_bom_of(before: Option<&str>, edited: String) -> String {
    if before.is_some_and(|text| text.starts_with(BOM)) {
        format!("{BOM}{edited}")
    } else {
        edited
    }
}
