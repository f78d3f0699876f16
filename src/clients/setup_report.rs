//! What `init` and `unwire` say that they did, or would do.

use std::fmt;

use serde::Serialize;

use crate::answers::Answer;
use crate::repo::Repo;
use crate::text::{escaped, inert};
use crate::wiring::{self, Change, Plan};

#[derive(Serialize)]
pub struct Report {
    /// Empty unless it is a dry run.
    patch: String,
    message: String,
}

impl Report {
    pub fn of(message: String) -> Report {
        Report {
            patch: String::new(),
            message,
        }
    }

    pub fn rehearsal(plan: &Plan, besides: &str) -> Report {
        Report {
            patch: plan.changes.iter().map(Change::diff).collect(),
            message: format!(
                "{}Dry run: nothing was changed. {besides}",
                left_alone(plan)
            ),
        }
    }
}

impl Answer for Report {
    /// The patch keeps its files' line ends and byte-order marks, without which it would not apply.
    fn page(&self) -> String {
        let mut page = String::new();
        for line in self.patch.split_inclusive('\n') {
            let text = line.trim_end_matches(['\r', '\n']);
            let (start, rest) = match text.get(1..).and_then(|rest| rest.strip_prefix('\u{feff}')) {
                Some(rest) => text.split_at(text.len() - rest.len()),
                None => ("", text),
            };
            page.extend([start, &inert(rest), &line[text.len()..]]);
        }
        page + &inert(self.message.trim_end()) + "\n"
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.page())
    }
}

pub fn describe(plan: &Plan, repo: &Repo) -> String {
    let mut report = String::new();
    for change in &plan.changes {
        let verb = match (&change.before, &change.after) {
            (None, _) => "created",
            (_, None) => "removed",
            _ => "edited ",
        };
        report += &format!("{verb} {}\n", change.path);
    }
    if report.is_empty() {
        report += "No client file needed a change.\n";
    }
    if !plan.backups.is_empty() {
        report += &format!(
            "Replaced the npm tool's wiring; the earlier files are in {}.\n",
            wiring::backup_folder(repo).display()
        );
    }
    report + &left_alone(plan)
}

fn left_alone(plan: &Plan) -> String {
    let mut report = String::new();
    for path in &plan.left_alone {
        report += &format!(
            "skipped {path}: what it holds under our name is yours. Rename that and run init again to get ours.\n"
        );
    }
    for (path, link) in &plan.behind_links {
        report += &format!(
            "skipped {path}: {} is a link that git tracks, and leads out of the repository. Replace or untrack the link.\n",
            escaped(&link.to_string_lossy())
        );
    }
    report
}
