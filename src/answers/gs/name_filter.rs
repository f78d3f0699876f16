//! `--match`, which narrows every list on the page by name.

use anyhow::{Context, Result};
use regex::{Regex, RegexBuilder};

pub struct NameFilter {
    /// `None` admits every name.
    pattern: Option<Regex>,
}

impl NameFilter {
    /// `typed` is part of a name, `a|b`, or `/regex/`.
    pub fn new(typed: Option<&str>) -> Result<NameFilter> {
        let Some(typed) = typed else {
            return Ok(NameFilter { pattern: None });
        };
        let pattern = RegexBuilder::new(&regex_source(typed))
            .case_insensitive(true)
            .build()
            .context("--match is not a usable pattern; give part of a name, a|b or /regex/")?;
        Ok(NameFilter {
            pattern: Some(pattern),
        })
    }

    pub fn admits(&self, name: &str) -> bool {
        self.pattern.as_ref().is_none_or(|it| it.is_match(name))
    }
}

fn regex_source(typed: &str) -> String {
    if let Some(rest) = typed.strip_prefix('/')
        && let Some(regex) = rest.strip_suffix("/i").or(rest.strip_suffix('/'))
    {
        return regex.to_owned();
    }
    let alternatives: Vec<String> = typed.split('|').map(regex::escape).collect();
    alternatives.join("|")
}
