//! The words of the request for notes, and the copy of them that is kept in the notebook's folder.

use super::checklist;
use super::worklist::WorklistItem;
use crate::answers::Workspace;
use crate::notebook::{hiding, layout};
use crate::repo::{ConfinedPath, Repo};
use crate::session::who::Who;
use crate::text::{self, count};

pub const KEPT_FILE_PREFIX: &str = ".worklist-";
const TEMPLATE: &str = include_str!("../../../templates/capture-request.md");
const WORKLIST: &str = "{{WORKLIST}}";
const NO_FILES: &str = "(No file was read or edited.)";
const WORKLIST_BYTES: usize = 1400;
const MAX_ID_CHARS: usize = 80;

pub struct NoteRequest {
    pub text: String,
    /// How many of the items fit.
    pub listed: usize,
}

impl NoteRequest {
    pub fn compose(items: &[WorklistItem], who: &Who, repo: &Repo) -> NoteRequest {
        let mut lines = String::new();
        let mut listed = 0;
        for line in items.iter().map(WorklistItem::line) {
            if lines.len() + line.len() > WORKLIST_BYTES {
                let rest = count(items.len() - listed, "more file");
                lines += &format!("and {rest}, less worked on\n");
                break;
            }
            lines += &line;
            listed += 1;
        }
        let worklist = if lines.is_empty() {
            NO_FILES
        } else {
            lines.trim_end()
        };
        let template = checklist::template(repo, who).unwrap_or_else(|| TEMPLATE.to_owned());
        let filled = match template.split_once(WORKLIST) {
            Some((before, after)) => format!("{before}{worklist}{after}"),
            None => format!("{template}\n{worklist}"),
        };
        NoteRequest {
            text: filled.trim().to_owned(),
            listed,
        }
    }

    /// The request may leave the agent's context before it is answered. Failing to keep it loses
    /// nothing else.
    pub fn keep(&self, who: &Who, workspace: &Workspace) {
        let file = kept_file(who, workspace);
        if workspace.notebook.exists() && hiding::make_room_for(workspace.repo(), &file).is_ok() {
            let copy = format!("{}\n", text::inert(&self.text));
            let _ = file.write_disposable(copy.as_bytes());
        }
    }
}

pub fn kept_file(who: &Who, workspace: &Workspace) -> ConfinedPath {
    let session = safe_in_a_name(&who.session);
    let agent = safe_in_a_name(who.agent_name());
    let name = format!("{KEPT_FILE_PREFIX}{session}-{agent}.md");
    layout::notebook_folder(workspace.repo()).join(name)
}

fn safe_in_a_name(id: &str) -> String {
    id.chars()
        .filter(|c| c.is_ascii_alphanumeric() || "-_".contains(*c))
        .take(MAX_ID_CHARS)
        .collect()
}
