//! `init` and `unwire`: put our files into a repository, and take them out again.

use std::fmt::Write;
use std::{fs, io};

use anyhow::{Context, Result, ensure};

use super::setup_report::{Report, describe};
use super::{
    CLIENTS, Choices, Client, Host, Transport, launcher, npm_tool, read_settings, transport_of,
};
use crate::answers::{self, Message, Workspace};
use crate::index::{Patience, Progress};
use crate::notebook::{Notebook, layout, sharing};
use crate::repo::{CAPTURE_IGNORE_FILE, Repo, git};
use crate::session::checklist;
use crate::text::count;
use crate::wiring::{self, Added, MarkedBlock, Plan, Wire};

const CAPTURE_IGNORE: &str = include_str!("../../templates/coldstartignore");
const UNCHANGED: &str = "nothing was changed";
/// With these, the wires reach every file that any choice writes to.
const WIDEST: Choices = Choices {
    experience: Transport::Mcp,
    is_local: false,
};

pub struct Init {
    pub clients: Vec<&'static dyn Client>,
    /// `None` keeps each client's as it is.
    pub experience: Option<Transport>,
    pub is_local: bool,
    pub share_notebook: bool,
    pub dry_run: bool,
}

pub struct Unwire {
    pub purge: bool,
    pub dry_run: bool,
}

pub fn init(host: &Host, request: &Init, progress: Box<dyn Progress>) -> Result<Report> {
    let repo = host.environment.repo()?;
    let choices = |client: &dyn Client| Choices {
        experience: request
            .experience
            .unwrap_or_else(|| transport_of(client, &repo)),
        is_local: request.is_local,
    };
    let mut wires: Vec<Wire> = request
        .clients
        .iter()
        .flat_map(|&client| client.wires(&repo, choices(client)))
        .collect();
    let mut report = String::new();
    let mut hidden: Vec<String> = request
        .clients
        .iter()
        .flat_map(|client| client.personal_files())
        .map(|&file| file.to_owned())
        .collect();
    if request.is_local {
        for path in drop_tracked(&repo, &mut wires)? {
            writeln!(
                report,
                "skipped {path}: git tracks it, and --local leaves such files alone. Add to your personal settings what `init --dry-run` shows for it."
            )?;
        }
        hidden.extend(
            Plan::to_wire(&repo, &wires)
                .context(UNCHANGED)?
                .changes
                .into_iter()
                .filter(|change| change.before.is_none())
                .map(|change| change.path),
        );
    }
    wires.extend(exclusions(&repo, hidden));
    let plan = Plan::to_wire(&repo, &wires).context(UNCHANGED)?;
    if request.dry_run {
        let sharing = if request.share_notebook {
            " with a notebook that git sees"
        } else {
            ""
        };
        return Ok(Report::rehearsal(
            &plan,
            &format!(
                "{report}init also sets up .coldstart/{sharing}, and links this program into ~/.coldstart/bin if hooks would not find it."
            ),
        ));
    }
    plan.apply()?;
    report.insert_str(0, &describe(&plan, &repo));
    writeln!(report, "{}", start_state(&repo, request.share_notebook)?)?;
    let workspace = Workspace::open(&host.environment, Patience::Wait(progress))?;
    writeln!(
        report,
        "Indexed {}.",
        count(answers::index::build(&workspace)?.files(), "file")
    )?;
    if let Some(link) = launcher::link_if_hidden(host) {
        writeln!(
            report,
            "Linked {} to this program, so that hooks find it from any editor.",
            link.display()
        )?;
    }
    writeln!(report, "Still to do:")?;
    super::doctor::program_problem(host)
        .iter()
        .try_for_each(|problem| writeln!(report, "- {problem}"))?;
    if let Some(notice) = checklist::notice(&repo) {
        writeln!(report, "- {notice}")?;
    }
    for client in &request.clients {
        client
            .still_to_approve(&repo, host, choices(*client).experience)
            .iter()
            .try_for_each(|step| writeln!(report, "- {}: {step}", client.name()))?;
    }
    Ok(Report::of(
        report + "- start a new session; `coldstart doctor` then shows whether the hooks fire",
    ))
}

/// `kb init`: the notebook and, unless a client is wired already, the hooks of the first client.
pub fn init_notebook(host: &Host, share: bool) -> Result<Message> {
    let (repo, client) = (host.environment.repo()?, CLIENTS[0]);
    let mut wires = client.wires(&repo, WIDEST);
    wires.retain(|wire| {
        !repo.is_wired()
            && client
                .hooks()
                .is_some_and(|hooks| hooks.files()[0] == wire.path)
    });
    let plan = Plan::to_wire(&repo, &wires).context(UNCHANGED)?;
    plan.apply()?;
    let changes = if plan.changes.is_empty() {
        String::new()
    } else {
        describe(&plan, &repo)
    };
    Ok(Message::new(changes + &start_state(&repo, share)?))
}

pub fn unwire(host: &Host, request: &Unwire) -> Result<Report> {
    let repo = host.environment.repo()?;
    let mut wires: Vec<Wire> = CLIENTS
        .iter()
        .flat_map(|client| client.wires(&repo, WIDEST))
        .collect();
    wires.extend(exclusions(&repo, Vec::new()));
    wires.extend(if request.purge {
        npm_tool::git_lines(&repo)
    } else {
        Vec::new()
    });
    let plan = Plan::to_unwire(&repo, &wires).context(UNCHANGED)?;
    // Notes that a sandbox left in a worktree belong to the main checkout.
    ensure!(
        request.dry_run || Notebook::of(&repo).carry_over().is_ok(),
        "cannot move this worktree's notes to the main checkout; check its permissions"
    );
    let listed = layout::logs_folder(&layout::notebook_folder(&repo)).list();
    let logs = listed.as_ref().map_or(0, Vec::len);
    let fate = match (logs, request.purge, request.dry_run) {
        (0, ..) => String::new(),
        (_, false, _) => format!(
            "The notebook stays, with {}; --purge deletes it.",
            count(logs, "note")
        ),
        (_, true, true) => format!(
            "The notebook would be deleted, with {}.",
            count(logs, "note")
        ),
        (_, true, false) => format!("Deleted the notebook, with {}.", count(logs, "note")),
    };
    if request.dry_run {
        return Ok(Report::rehearsal(&plan, &fate));
    }
    plan.apply()?;
    // One that does not answer ends when its folder goes.
    let _ = answers::keeper::end(&host.environment.cache_for(&repo));
    let drops_notebook =
        request.purge || (listed.is_ok() && logs == 0 && !sharing::is_tracked(&repo));
    remove_state(&repo, drops_notebook, request.purge).with_context(|| {
        format!(
            "cannot clear {}; delete it by hand",
            repo.state_dir().display()
        )
    })?;
    Ok(Report::of(describe(&plan, &repo) + &fate))
}

/// Removes the wires that lead to tracked files. Returns the files that would have changed.
fn drop_tracked(repo: &Repo, wires: &mut Vec<Wire>) -> Result<Vec<String>> {
    // Through a link, an untracked name can lead to a tracked file.
    let real_path = |wire: &Wire| repo.relative(&repo.root().join(&wire.path));
    let paths: Vec<String> = wires
        .iter()
        .filter_map(real_path)
        .map(|path| format!(":(literal){}", path.as_str()))
        .collect();
    let arguments: Vec<&str> = ["ls-files", "-z", "--"]
        .into_iter()
        .chain(paths.iter().map(String::as_str))
        .collect();
    let tracked = if repo.git().is_some() {
        git::paths(repo, &arguments)?
    } else {
        Vec::new()
    };
    let would_change = |wire: &Wire| {
        let file = repo.root().join(&wire.path);
        let current = file.exists().then(|| read_settings(&file));
        !wire
            .edit
            .add(current.as_deref())
            .is_ok_and(|added| added == Added::Done(current))
    };
    let dropped = wires.extract_if(.., |wire| {
        real_path(wire).is_some_and(|path| tracked.contains(&path))
    });
    Ok(dropped.filter(would_change).map(|wire| wire.path).collect())
}

/// Hides `files` from git in this clone only, along with those that an earlier `init` hid.
fn exclusions(repo: &Repo, files: Vec<String>) -> Option<Wire> {
    let git = repo.git()?;
    let file = git.common.join("info/exclude");
    let prefix = repo
        .root()
        .strip_prefix(&git.top)
        .ok()?
        .iter()
        .map(|part| format!("{}/", part.to_string_lossy()))
        .collect::<String>();
    // Worktrees share the file, so each checkout marks a block of its own.
    let worktree = git
        .own
        .strip_prefix(&git.common)
        .ok()
        .and_then(|own| own.file_name())
        .unwrap_or_default()
        .to_string_lossy();
    let [start, end] =
        ["start", "end"].map(|edge| format!("# coldstart:{edge} {worktree}/{prefix}"));
    let had = fs::read_to_string(&file).unwrap_or_default();
    let block = had
        .split_once(&format!("{start}\n"))
        .and_then(|(_, rest)| rest.split_once(&end))
        .map_or("", |(block, _)| block);
    let mut lines: Vec<String> = block
        .lines()
        .map(str::to_owned)
        .chain(files.iter().map(|file| format!("/{prefix}{file}")))
        .collect();
    lines.sort();
    lines.dedup();
    let path = repo.relative(&file).map_or_else(
        || file.to_string_lossy().into_owned(),
        |path| path.as_str().to_owned(),
    );
    (!lines.is_empty()).then(|| {
        Wire::new(
            path,
            MarkedBlock {
                start,
                end,
                text: lines.join("\n"),
                is_old: |_| false,
                old_heading: "",
            },
        )
    })
}

/// Returns a sentence on how the notebook stands.
fn start_state(repo: &Repo, share: bool) -> Result<String> {
    let standing = sharing::start(repo, share)?;
    let ignore_file = repo.state_dir().join(CAPTURE_IGNORE_FILE);
    let start = || {
        repo.local_dir().create_ignored_dir()?;
        sharing::hide_personal_files(repo)?;
        if ignore_file.exists() {
            Ok(())
        } else {
            ignore_file.write_durably(CAPTURE_IGNORE.as_bytes())
        }
    };
    start().with_context(|| format!("cannot write in {}", repo.state_dir().display()))?;
    restrict_copies(repo);
    Ok(standing)
}

/// Release 3.0.0 left these open to other users. Any of them may be absent.
fn restrict_copies(repo: &Repo) {
    let notebook = Notebook::of(repo);
    let copies = [
        wiring::backup_folder(repo),
        layout::copies_folder(notebook.folder()),
        layout::rendered_folder(notebook.folder()),
        layout::viewer_file(repo),
        answers::pages::graph::default_file(repo),
    ];
    for copy in copies {
        let _ = copy.restrict();
    }
}

fn remove_state(repo: &Repo, with_notebook: bool, purge: bool) -> io::Result<()> {
    // If it is a link that came with the clone, nothing of ours is behind it.
    if !repo.state_dir().is_dir() {
        return Ok(());
    }
    let notebook = layout::notebook_folder(repo);
    let folders = [
        (repo.local_dir(), true),
        (repo.state_dir().join("cache"), true),
        (notebook.clone(), with_notebook),
        (wiring::backup_folder(repo), purge),
    ];
    for (folder, _) in folders.iter().filter(|(_, goes)| *goes) {
        folder.remove_all()?;
    }
    let ignore_file = repo.state_dir().join(CAPTURE_IGNORE_FILE);
    if purge
        || ignore_file
            .read_text()
            .is_ok_and(|text| text == CAPTURE_IGNORE)
    {
        ignore_file.remove_all()?;
    }
    // The ignore file stays for as long as it hides something of the user's.
    let state = repo.state_dir();
    if state
        .list()?
        .iter()
        .all(|name| state.join(name) == layout::privacy_file(&notebook))
    {
        state.remove_all()?;
    }
    Ok(())
}
