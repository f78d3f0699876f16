//! The uses that are no calls and the unresolved mentions, on the page of `trace`.

use std::fmt;

use serde::Serialize;

use crate::answers::trace::tracer::{Tracer, position};
use crate::answers::uses::OtherUses;
use crate::repo::RepoPath;
use crate::text::{clip, count, one_line};

const MENTIONS_QUOTED: usize = 12;
const MENTIONS_OF_A_COMMON_NAME: usize = 4;
const LINE_BYTES: usize = 110;

#[derive(Default, Serialize)]
pub struct QuotedUses {
    #[serde(flatten)]
    pub found: OtherUses,
    /// The lines of the first mentions.
    #[serde(skip)]
    texts: Vec<String>,
}

impl QuotedUses {
    pub fn new(tracer: &Tracer, found: OtherUses) -> QuotedUses {
        let is_common = found.unsearched_files > 0;
        let most = if is_common {
            MENTIONS_OF_A_COMMON_NAME
        } else {
            MENTIONS_QUOTED
        };
        let quoted = found.mentions.iter().take(most);
        let texts = quoted
            .map(|it| tracer.site(it.file, it.line).text)
            .collect();
        QuotedUses { found, texts }
    }

    pub fn has_any_in_tests(&self) -> bool {
        self.found.mentions.iter().any(|it| it.is_in_a_test)
    }

    /// At most `max` lines of each sort.
    pub fn write(&self, f: &mut fmt::Formatter<'_>, own: &RepoPath, max: usize) -> fmt::Result {
        let found = &self.found;
        if !found.uses.is_empty() {
            writeln!(f, "Uses:")?;
        }
        for used in found.uses.iter().take(max) {
            let user = one_line(&clip(
                used.within.as_deref().unwrap_or("(top of file)"),
                LINE_BYTES,
            ));
            writeln!(
                f,
                "  {user} {} [{}]",
                position(&used.path, used.line, own),
                used.kind.name()
            )?;
        }
        write_rest(f, found.uses.len().saturating_sub(max) + found.more_uses)?;
        if !found.mentions.is_empty() {
            writeln!(f, "Unresolved mentions:")?;
        }
        let quoted = self.texts.len().min(max.div_ceil(4));
        for (mention, text) in found.mentions.iter().zip(&self.texts).take(quoted) {
            writeln!(
                f,
                "  {}: {}",
                position(&mention.path, mention.line, own),
                clip(text, LINE_BYTES)
            )?;
        }
        write_rest(f, found.mentions.len() - quoted + found.more_mentions)?;
        if found.unsearched_files > 0 {
            let files = count(found.unsearched_files, "more file");
            writeln!(
                f,
                "The name is a common word: {files} with it were not searched."
            )?;
        }
        Ok(())
    }
}

fn write_rest(f: &mut fmt::Formatter<'_>, rest: usize) -> fmt::Result {
    match rest {
        0 => Ok(()),
        _ => writeln!(f, "  +{rest} more"),
    }
}
