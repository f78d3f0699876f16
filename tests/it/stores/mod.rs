//! Where notes are kept, and what git can and cannot do to them.

mod clones;
mod compact;
mod disputes;
mod forget;
mod private;
mod publish;
mod shared;
mod upgrade;

use serde_json::{Value, json};

use crate::shop::*;
use crate::world::{Output, World};

const CHANGES: &str = ".coldstart/notebook/changes";

impl World {
    fn worktree(&self, name: &str) -> World {
        let dir = format!("../{name}");
        self.git(&["worktree", "add", "-q", &dir]);
        self.at(&dir)
    }

    /// As a git host merges: with no driver but the plain one.
    fn without_merge_drivers(self) -> World {
        self.write(".git/info/attributes", "* merge=text\n");
        self
    }

    /// Commits `work` on a new branch off `main`, and stays there.
    fn on_branch(&self, name: &str, work: impl FnOnce()) {
        self.git(&["checkout", "-qb", name, "main"]);
        work();
        self.commit();
    }

    #[track_caller]
    fn merge(&self, branch: &str) {
        self.git(&["merge", "-q", "--no-edit", branch]);
    }

    /// Each path that git would add or change, after its two letters of status.
    fn dirty(&self) -> Vec<String> {
        let status = self.git(&["status", "--porcelain", "-uall"]);
        status.lines().map(str::to_owned).collect()
    }

    /// Whether any commit holds `text`, after all that git can see has been committed.
    fn publishes(&self, text: &str) -> bool {
        self.commit();
        self.git(&["log", "--all", "-p"]).contains(text)
    }

    fn lookup(&self, path: &str) -> Output {
        self.run(&format!("kb lookup {path}"))
    }

    #[track_caller]
    fn put_privately(&self, spec: Value) -> Output {
        self.try_put(spec, "--private").ok()
    }

    /// What a hook of Claude Code says in a new session.
    fn hook(&self, event: &str, mut fields: Value) -> Output {
        let session = std::time::UNIX_EPOCH.elapsed().unwrap().as_nanos();
        fields["hook_event_name"] = json!(event);
        fields["session_id"] = json!(session.to_string());
        fields["transcript_path"] = json!(self.path("../transcript.jsonl"));
        fields["cwd"] = json!(self.path(""));
        self.pipe("hook claude", fields.to_string()).ok()
    }

    fn prompt(&self, prompt: &str) -> Output {
        self.hook("UserPromptSubmit", json!({"prompt": prompt}))
    }
}

fn facet(symbol: &str, detail: &str) -> Value {
    json!({"type": "file-hub", "path": BILLING, "facets": [{"symbol": symbol, "detail": detail}]})
}

fn on_orders(summary: &str) -> Value {
    json!({"type": "file-single", "path": ORDERS, "summary": summary})
}
