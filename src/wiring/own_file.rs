//! A file that is ours from top to bottom. Its last line holds a checksum of the rest, which tells it
//! from a file of the user's with the same name, and from one of ours that they have since made their own.

use anyhow::Result;

use super::Edit;

const SEAL_START: &str =
    "<!-- Written by coldstart init. Edit it and it is yours: init and unwire then leave it alone. ";

pub struct OwnFile {
    pub text: String,
}

impl Edit for OwnFile {
    fn add(&self, current: Option<&str>) -> Result<Option<String>> {
        let sealed = sealed(&self.text);
        Ok(match current {
            Some(current) if unix(current) == sealed => Some(current.to_owned()),
            Some(current) if !is_ours(current) => None,
            _ => Some(sealed),
        })
    }

    fn remove(&self, current: &str, _original: Option<&str>) -> Result<Option<String>> {
        Ok((!is_ours(current)).then(|| current.to_owned()))
    }
}

fn sealed(text: &str) -> String {
    let text = unix(text.trim_end());
    format!("{text}\n\n{SEAL_START}{} -->\n", &blake3::hash(text.as_bytes()).to_hex()[..8])
}

fn is_ours(current: &str) -> bool {
    current.rsplit_once(SEAL_START).is_some_and(|(text, _)| sealed(text).trim_end() == unix(current.trim_end()))
}

fn unix(text: &str) -> String {
    text.replace("\r\n", "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_untouched_file_of_ours_is_replaced_or_removed() {
        let (old, new) = (OwnFile { text: "old".into() }, OwnFile { text: "new".into() });
        let written = old.add(None).unwrap().unwrap();
        let checked_out_on_windows = written.replace('\n', "\r\n");
        assert_eq!(old.add(Some(&checked_out_on_windows)).unwrap().unwrap(), checked_out_on_windows);
        assert_eq!(new.add(Some(&written)).unwrap(), new.add(None).unwrap());
        assert_eq!(new.remove(&checked_out_on_windows, None).unwrap(), None);
        for theirs in ["mine".to_owned(), written.replace("old", "edited"), format!("{written}more")] {
            assert_eq!(new.add(Some(&theirs)).unwrap(), None);
            assert_eq!(new.remove(&theirs, None).unwrap().unwrap(), theirs);
        }
    }
}
