//! A file that is ours from top to bottom. Its last line holds a checksum of the rest, which tells
//! it from a file of the user's with the same name, and from one of ours that they have since made
//! their own.

use anyhow::Result;

use super::{Added, Edit};
use crate::repo::SEAL;

pub struct OwnFile {
    pub text: String,
    /// Whether a file of this name is an earlier tool's.
    pub is_old: fn(&str) -> bool,
    /// What opens and what closes a comment in it.
    comment: [&'static str; 2],
}

impl Edit for OwnFile {
    fn add(&self, current: Option<&str>) -> Result<Added> {
        let sealed = self.sealed(&self.text);
        Ok(match current {
            Some(current) if unix(current) == sealed => Added::Done(Some(current.to_owned())),
            Some(current) if !self.is_ours(current) && !self.has_old_wiring(current) => {
                Added::Taken
            }
            _ => Added::Done(Some(sealed)),
        })
    }

    fn remove(&self, current: &str, _original: Option<&str>) -> Result<Option<String>> {
        if self.is_ours(current) || self.has_old_wiring(current) {
            return Ok(None);
        }
        Ok(Some(current.to_owned()))
    }

    fn has_old_wiring(&self, current: &str) -> bool {
        (self.is_old)(current)
    }
}

impl OwnFile {
    pub fn new(path: &str, text: String, is_old: fn(&str) -> bool) -> OwnFile {
        let comment = match path.rsplit('.').next() {
            Some("js") => ["// ", ""],
            Some("toml") => ["# ", ""],
            _ => ["<!-- ", " -->"],
        };
        OwnFile {
            text,
            is_old,
            comment,
        }
    }

    fn sealed(&self, text: &str) -> String {
        let [opening, closing] = self.comment;
        let text = unix(text.trim_end());
        let checksum = blake3::hash(text.as_bytes()).to_hex();
        format!("{text}\n\n{opening}{SEAL}{}{closing}\n", &checksum[..8])
    }

    fn is_ours(&self, current: &str) -> bool {
        let unsealed = current.rsplit_once(&format!("{}{SEAL}", self.comment[0]));
        unsealed.is_some_and(|(text, _)| self.sealed(text).trim_end() == unix(current.trim_end()))
    }
}

fn unix(text: &str) -> String {
    text.replace("\r\n", "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_untouched_file_of_ours_is_replaced_or_removed() {
        let [old, new] = ["old", "new"].map(|text| OwnFile::new("a.md", text.into(), |_| false));
        let written = old.sealed("old");
        let checked_out_on_windows = written.replace('\n', "\r\n");
        assert_eq!(
            old.add(Some(&checked_out_on_windows)).unwrap(),
            Added::Done(Some(checked_out_on_windows.clone()))
        );
        assert_eq!(new.add(Some(&written)).unwrap(), new.add(None).unwrap());
        assert_eq!(new.remove(&checked_out_on_windows, None).unwrap(), None);
        for theirs in [
            "mine".to_owned(),
            written.replacen("old", "edited", 1),
            format!("{written}more"),
        ] {
            assert_eq!(new.add(Some(&theirs)).unwrap(), Added::Taken);
            assert_eq!(new.remove(&theirs, None).unwrap().unwrap(), theirs);
        }
    }
}
