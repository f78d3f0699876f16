//! Runs the `kb` verbs.

mod args;

use std::num::NonZeroUsize;
use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result, ensure};

use super::args::Place;
use super::browser::Opening;
use super::output::{self, Format};
use crate::answers::kb::{
    check, commit, compact, diff, diff_since, docs, lint, list, log, lookup, migrate, prune,
    render, repair, repair_aliases, search, share, show, status, verify, write,
};
use crate::answers::pages::{self, view};
use crate::answers::{Exit, Message, Workspace};
use crate::index::Patience;
use crate::notebook::forget::Reach;
use crate::notebook::write::Reuse;
use crate::repo::{disk, without_dots};
use crate::session::{self, recall};
use crate::{clients, text};
use args::Layout;
pub use args::Verb;

pub fn execute(verb: Verb, place: &Place) -> Result<Exit> {
    let may_index = match &verb {
        Verb::Search(args::Search { index, .. }) | Verb::Lint { index, .. } => !index.no_index,
        _ => true,
    };
    if let Ok(workspace) = place.workspace()
        && let Some(recovered) = workspace.catch_up_with_notes()
    {
        output::warn(&recovered);
    }
    let update_pages = match &verb {
        Verb::Check(_) | Verb::Status(_) => pages::refresh,
        _ => pages::follow,
    };
    let exit = run(verb, place);
    // Any verb catches the pages up with what an editor, a pull or the npm tool did.
    if let Ok(workspace) = place.workspace()
        && pages::exist(&workspace)
        && (may_index || is_index_at_hand(place))
    {
        update_pages(&workspace);
    }
    exit
}

fn is_index_at_hand(place: &Place) -> bool {
    let hurried = args::IndexUse { no_index: true }.workspace(place);
    hurried.is_ok_and(|workspace| workspace.index().is_ok())
}

fn run(verb: Verb, place: &Place) -> Result<Exit> {
    let page = Format::default();
    match verb {
        Verb::Search(args) => search(args, place),
        Verb::Lookup(args) => lookup(&args, place),
        Verb::Show(note) => note
            .format
            .print(&show::show(&place.workspace()?, &note.id)?),
        Verb::Write(args) => write(args, place),
        Verb::View(opening) => view(&opening, place),
        Verb::Status(args) => status(&args, place),
        Verb::List(args) => list(&args, place),
        Verb::Log(note) => note.format.print(&log::log(&place.workspace()?, &note.id)?),
        Verb::Diff(args) => diff(&args, place),
        Verb::Verify(args) => verify(args, place),
        Verb::Check(args) if args.docs => check_docs(args, place),
        Verb::Check(args) => check(args, place),
        Verb::Lint { index, format } => format.print(&lint::lint(&index.workspace(place)?)?),
        Verb::Repair(args) => repair(args, place),
        Verb::Prune { yes: false, format } => format.print(&prune::list(&place.workspace()?)?),
        Verb::Prune { yes: true, format } => format.print(&prune::retract(&place.workspace()?)?),
        Verb::RepairAliases(args) => repair_aliases(&args, place),
        Verb::Render { id } => page.print(&render::render(&place.workspace()?, id.as_deref())?),
        Verb::Commit { message } => {
            page.print(&commit::commit(&place.workspace()?, message.as_deref())?)
        }
        Verb::Init { commit_notebook } => page.print(&crate::setup::init_notebook(
            &place.host()?,
            commit_notebook,
        )?),
        Verb::Share(args) => share(&args, place),
        Verb::Compact(format) => format.print(&compact::compact(&place.workspace()?)?),
        Verb::Forget { note, private } => {
            let reach = if private {
                Reach::PrivatePart
            } else {
                Reach::Whole
            };
            let erased = session::forget_note(&place.workspace()?, &note.id, reach)?;
            note.format.print(&erased)
        }
        Verb::Migrate => page.print(&migrate::migrate(&place.workspace()?)?),
    }
}

fn search(args: args::Search, place: &Place) -> Result<Exit> {
    let workspace = args.index.workspace(place)?;
    if args.explain {
        let typed = clients::typed_part(&args.words.join(" "));
        return args.format.print(&recall::explain(&workspace, &typed)?);
    }
    let default_max = if args.hook {
        recall::MAX_RECALLED
    } else {
        search::DEFAULT_MAX
    };
    let request = search::Request {
        query: args.words.join(" "),
        max: args.max.map_or(default_max, NonZeroUsize::get),
        seen: args.seen,
    };
    let results = if args.hook {
        recall::rehearse(&workspace, &request, &clients::typed_part(&request.query))?
    } else {
        search::search(&workspace, &request)?
    };
    args.format.print(&results)
}

fn lookup(args: &args::Lookup, place: &Place) -> Result<Exit> {
    let workspace = place.workspace()?;
    let found = lookup::lookup(&workspace, &args.path, args.symbol.as_deref())?;
    args.format.print(&found)
}

fn write(args: args::Write, place: &Place) -> Result<Exit> {
    let Some(file) = &args.file else {
        return args.format.print(&Message::new(write::GUIDE));
    };
    let workspace = place.workspace()?;
    // An error would quote from it.
    let is_fenced = file.exists()
        && workspace
            .repo()
            .is_fenced(&without_dots(&workspace.cwd.join(file)));
    ensure!(
        !is_fenced,
        "the user's client settings deny that file to agents; give the notes as the argument itself"
    );
    let specs = write::parse_specs(&read_input(file)?)?;
    let request = write::Request {
        specs,
        reuse: Reuse {
            into: args.into,
            is_new: args.new,
            force: args.force,
        },
        is_private: args.private,
        dry_run: args.dry_run,
    };
    let mut written = session::write_notes(&workspace, &request, args.conversation.who(place)?)?;
    if written.written == 0 {
        // The page then ends with what to do about the notes that were refused.
        written.coverage = None;
    }
    args.format.print(&written)
}

fn view(opening: &Opening, place: &Place) -> Result<Exit> {
    let workspace = place.workspace()?;
    let viewer = view::view(&workspace)?;
    workspace.start_keeper();
    opening.report(&viewer, &viewer.path)
}

fn status(args: &args::Status, place: &Place) -> Result<Exit> {
    let workspace = place.workspace()?;
    if args.format.json {
        args.format
            .print(&status::for_programs(&workspace, &args.paths)?)
    } else {
        args.format.print(&status::status(&workspace, &args.paths)?)
    }
}

fn list(args: &args::List, place: &Place) -> Result<Exit> {
    let request = list::Request {
        note_type: args.r#type,
        with_withdrawn: args.all,
        only_stale: args.stale,
        offset: args.offset,
        limit: args.limit.get(),
    };
    args.format
        .print(&list::list(&place.workspace()?, &request)?)
}

fn diff(args: &args::Diff, place: &Place) -> Result<Exit> {
    let workspace = place.workspace()?;
    let id = args.id.as_deref();
    match &args.since {
        Some(reference) => args
            .format
            .print(&diff_since::diff_since(&workspace, reference, id)?),
        None => args
            .format
            .print(&diff::diff(&workspace, id.unwrap_or_default())?),
    }
}

fn check(args: args::Check, place: &Place) -> Result<Exit> {
    let workspace = place.workspace()?;
    let request = check::Request {
        since: args.since,
        fail_on: args.fail_on,
    };
    match args.layout {
        Layout::Text => args.format.print(&check::check(&workspace, &request)?),
        Layout::Json => Format { json: true }.print(&check::check(&workspace, &request)?),
        Layout::Github => args
            .format
            .print(&check::github::annotate(&workspace, &request)?),
    }
}

fn check_docs(args: args::Check, place: &Place) -> Result<Exit> {
    let workspace = place.workspace()?;
    let request = docs::Request {
        instruction_files: clients::instruction_files(),
        since: args.since,
        fail_on: args.fail_on,
    };
    let checked = docs::check(&workspace, &request)?;
    match args.layout {
        Layout::Text => args.format.print(&checked),
        Layout::Json => Format { json: true }.print(&checked),
        Layout::Github => args.format.print(&checked.annotated(workspace.repo())),
    }
}

fn share(args: &args::Share, place: &Place) -> Result<Exit> {
    let workspace = place.workspace()?;
    if args.all {
        args.format.print(&share::share_all(&workspace)?)
    } else {
        args.format.print(&share::share(&workspace, &args.ids)?)
    }
}

fn verify(args: args::Verify, place: &Place) -> Result<Exit> {
    let request = verify::Request {
        id: args.note.id,
        paths: args.path,
        symbols: args.symbol,
        claims: args.claim,
    };
    let who = clients::calling_session(&place.host()?);
    let verified = session::verify_note(&place.workspace()?, &request, who)?;
    args.note.format.print(&verified)
}

fn repair(args: args::Repair, place: &Place) -> Result<Exit> {
    let request = repair::Request {
        ids: args.ids,
        path: args.path,
        offset: args.offset,
        limit: args.limit.get(),
    };
    args.format
        .print(&repair::repair(&place.workspace()?, &request)?)
}

fn repair_aliases(args: &args::RepairAliases, place: &Place) -> Result<Exit> {
    let review = repair_aliases::review(&place.workspace()?, args.offset, args.limit.get())?;
    args.format.print(&review)
}

impl args::IndexUse {
    fn workspace(&self, place: &Place) -> Result<Workspace> {
        if self.no_index {
            Workspace::open(&place.environment()?, Patience::Hurry)
        } else {
            place.workspace()
        }
    }
}

/// The argument may be the notes themselves: a client's permission check lets that through, and
/// stops at a here-document with JSON in it. A named pipe is read too, so that `<(command)` works.
fn read_input(file: &Path) -> Result<Vec<u8>> {
    let argument = file.as_os_str().as_encoded_bytes();
    let is_json = matches!(argument.trim_ascii_start(), [b'{' | b'[' | b'`', ..]);
    if (is_json || argument.contains(&b'\n')) && !file.exists() {
        return Ok(argument.to_vec());
    }
    if file == Path::new("-") {
        return disk::read_stream_limited(io::stdin().lock(), write::MAX_INPUT_BYTES)
            .context("cannot read the notes from standard input");
    }
    let bytes = fs::File::open(file)
        .and_then(|opened| disk::read_stream_limited(opened, write::MAX_INPUT_BYTES));
    bytes.with_context(|| {
        format!(
            "cannot read {}; name a file of notes, or - for standard input",
            text::clip(&text::redact(&file.to_string_lossy()), 200)
        )
    })
}
