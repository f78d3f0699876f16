//! The findings as a page, and as annotations for GitHub Actions.

use std::fmt;

use serde::Serialize;

use super::mentions::MentionKind;
use super::{CheckedDocs, Finding};
use crate::answers::kb::annotation::{Annotation, Level, from_the_top};
use crate::answers::kb::check::FailOn;
use crate::answers::{Answer, Exit};
use crate::repo::Repo;
use crate::text::{count, escaped, list_some, one_line};

const FINDINGS_SHOWN: usize = 50;
const LINES_SHOWN: usize = 6;

#[derive(Serialize)]
pub struct AnnotatedDocs {
    #[serde(flatten)]
    checked: CheckedDocs,
    #[serde(skip)]
    annotations: Vec<Annotation>,
}

impl CheckedDocs {
    pub fn annotated(self, repo: &Repo) -> AnnotatedDocs {
        let mut annotations = Vec::new();
        let level = if self.fail_on == FailOn::Never {
            Level::Warning
        } else {
            Level::Error
        };
        for finding in &self.lost {
            annotations.push(Annotation {
                level,
                file: Some(from_the_top(repo, &finding.file)),
                lines: Some(finding.line..=finding.line),
                title: "Instructions name what is gone".to_owned(),
                message: finding.to_string(),
            });
        }
        for warning in &self.warnings {
            annotations.push(Annotation {
                level: Level::Notice,
                file: None,
                lines: None,
                title: "Not all was checked".to_owned(),
                message: warning.clone(),
            });
        }
        AnnotatedDocs {
            checked: self,
            annotations,
        }
    }

    fn headline(&self) -> String {
        let since = self
            .since
            .as_ref()
            .map(|it| format!(" since {}", one_line(it)));
        format!(
            "kb check --docs: {} in {}{}",
            count(self.lost.len(), "lost name"),
            count(self.checked.len(), "instruction file"),
            since.unwrap_or_default()
        )
    }
}

impl Answer for CheckedDocs {
    fn exit(&self) -> Exit {
        if self.lost.is_empty() || self.fail_on == FailOn::Never {
            Exit::Success
        } else {
            Exit::Failed
        }
    }
}

impl fmt::Display for CheckedDocs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.headline())?;
        for finding in self.lost.iter().take(FINDINGS_SHOWN) {
            writeln!(f, "{}:{}: {finding}", finding.file, finding.line)?;
        }
        if self.lost.len() > FINDINGS_SHOWN {
            writeln!(
                f,
                "+{} more: --json has them all",
                self.lost.len() - FINDINGS_SHOWN
            )?;
        }
        for warning in &self.warnings {
            writeln!(f, "warning: {}", one_line(warning))?;
        }
        Ok(())
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let loss = &self.loss;
        write!(f, "`{}`", escaped(&self.name))?;
        match (&loss.was_in, self.kind) {
            (Some(path), MentionKind::Symbol) => write!(f, " of {path}")?,
            (Some(path), MentionKind::Path) => write!(f, " ({path})")?,
            (None, _) => {}
        }
        match &loss.now {
            Some(now) => write!(f, " is now `{}`", escaped(now))?,
            None => write!(f, " is gone")?,
        }
        if let Some(commit) = &loss.commit {
            write!(f, ", since {commit}")?;
        }
        if !self.later_lines.is_empty() {
            let lines = self.later_lines.iter().map(|line| format!("L{line}"));
            write!(f, "; also at {}", list_some(lines, LINES_SHOWN))?;
        }
        Ok(())
    }
}

impl Answer for AnnotatedDocs {
    fn exit(&self) -> Exit {
        self.checked.exit()
    }
}

impl fmt::Display for AnnotatedDocs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for annotation in &self.annotations {
            writeln!(f, "{annotation}")?;
        }
        writeln!(f, "{}", self.checked.headline())
    }
}
