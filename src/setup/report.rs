//! What `init` and `unwire` say that they did, or would do.

use std::fmt;

use serde::Serialize;

use super::wiring::{BehindLink, Plan, PlannedChange};
use crate::answers::Answer;
use crate::text::{escaped, inert, list_some};

#[derive(Serialize)]
pub struct SetupReport {
    /// Empty unless it is a dry run.
    patch: String,
    message: String,
}

impl SetupReport {
    pub fn of(message: String) -> SetupReport {
        SetupReport {
            patch: String::new(),
            message,
        }
    }

    pub fn dry_run(plan: &Plan, besides: &str) -> SetupReport {
        SetupReport {
            patch: plan.changes.iter().map(PlannedChange::diff).collect(),
            message: format!(
                "{}Dry run: nothing was changed. {besides}",
                left_alone(plan)
            ),
        }
    }
}

impl Answer for SetupReport {
    /// The patch keeps its files' line ends and byte-order marks, without which it would not apply.
    fn page(&self) -> String {
        let mut page = String::new();
        for line in self.patch.split_inclusive('\n') {
            let text = line.trim_end_matches(['\r', '\n']);
            // A mark comes after the sign that opens each line of a patch.
            let rest = text
                .get(1..)
                .and_then(|unsigned| unsigned.strip_prefix('\u{feff}'))
                .unwrap_or(text);
            page += &text[..text.len() - rest.len()];
            page += &inert(rest);
            page += &line[text.len()..];
        }
        page + &inert(self.message.trim_end()) + "\n"
    }
}

impl fmt::Display for SetupReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.page())
    }
}

pub fn describe(plan: &Plan) -> String {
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
            plan.scope.backup_folder.display()
        );
    }
    report + &left_alone(plan)
}

fn left_alone(plan: &Plan) -> String {
    let mut report = String::new();
    for path in &plan.left_alone {
        report += &format!(
            "skipped {path}: what it holds under our name is yours. Rename that and run \
             init again to get ours.\n"
        );
    }
    if !plan.users_own.is_empty() {
        let files = list_some(&plan.users_own, 3);
        report += &format!(
            "skipped {files}: they lead to your own settings, which only --global edits\n"
        );
    }
    for BehindLink { path, link } in &plan.behind_links {
        report += &format!(
            "skipped {path}: {} is a link that git tracks, and leads out of the repository. \
             Replace or untrack the link.\n",
            escaped(&link.to_string_lossy())
        );
    }
    report
}
