//! Runs the `kb` verbs.

mod args;

use std::num::NonZeroUsize;
use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result, anyhow, ensure};

use super::args::{Conversation, Place};
use super::output::Format;
use crate::answers::kb::decision::{self, FlowDecision};
use crate::answers::kb::{
    check, diff, lint, list, log, lookup, repair, repair_aliases, search, show, status, upkeep,
    verify, write,
};
use crate::answers::pages::view;
use crate::answers::{Exit, Message, Workspace};
use crate::clients;
use crate::index::Patience;
use crate::notebook::write::Reuse;
use crate::repo::{disk, without_dots};
use crate::session::{self, recall};
pub use args::Verb;

pub fn execute(verb: Verb, place: &Place) -> Result<Exit> {
    let may_index = !matches!(&verb, Verb::Search(args::Search { index, .. }) | Verb::Lint { index, .. } if index.no_index);
    let exit = run(verb, place);
    // After any verb, since a pull or the npm tool may have changed the notes too.
    place
        .workspace()
        .iter()
        .filter(|_| may_index)
        .for_each(view::follow_notes);
    exit
}

fn run(verb: Verb, place: &Place) -> Result<Exit> {
    let page = Format::default();
    match verb {
        Verb::Search(it) => search(it, place),
        Verb::Lookup {
            path,
            symbol,
            format,
        } => format.print(&lookup::lookup(
            &place.workspace()?,
            &path,
            symbol.as_deref(),
        )?),
        Verb::Show(it) => it.format.print(&show::show(&place.workspace()?, &it.id)?),
        Verb::Write(it) => write(it, place),
        Verb::View(opening) => {
            let workspace = place.workspace()?;
            let viewer = view::view(&workspace)?;
            workspace.start_keeper();
            opening.report(&viewer, &viewer.path)
        }
        Verb::Status { paths, format } if format.json => {
            format.print(&status::for_programs(&place.workspace()?, &paths)?)
        }
        Verb::Status { paths, .. } => page.print(&status::status(&place.workspace()?, &paths)?),
        Verb::List {
            r#type,
            all,
            offset,
            limit,
            format,
        } => {
            let request = list::Request {
                note_type: r#type,
                with_withdrawn: all,
                offset,
                limit: limit.get(),
            };
            format.print(&list::list(&place.workspace()?, &request)?)
        }
        Verb::Log(it) => it.format.print(&log::log(&place.workspace()?, &it.id)?),
        Verb::Diff(it) => it.format.print(&diff::diff(&place.workspace()?, &it.id)?),
        Verb::Verify { note, path, symbol } => note.format.print(&verify::verify(
            &place.workspace()?,
            &verify::Request {
                id: note.id,
                paths: path,
                symbols: symbol,
            },
        )?),
        Verb::Check { since, format } => {
            format.print(&check::check(&place.workspace()?, since.as_deref())?)
        }
        Verb::Lint { index, format } => format.print(&lint::lint(&index.workspace(place)?)?),
        Verb::Repair(format) => format.print(&repair::repair(&place.workspace()?)?),
        Verb::RepairAliases {
            offset,
            limit,
            format,
        } => format.print(&repair_aliases::review(
            &place.workspace()?,
            offset,
            limit.get(),
        )?),
        Verb::Render { id } => page.print(&upkeep::render(&place.workspace()?, id.as_deref())?),
        Verb::Commit { message } => {
            page.print(&upkeep::commit(&place.workspace()?, message.as_deref())?)
        }
        Verb::Init { commit_notebook } => page.print(&crate::setup::init_notebook(
            &place.host()?,
            commit_notebook,
        )?),
        Verb::Migrate => page.print(&upkeep::migrate(&place.workspace()?)?),
        Verb::FlowDecision {
            decision,
            conversation,
        } => page.print(&decision::record(
            &place.workspace()?,
            &decision.parse(&conversation)?,
        )?),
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
    args.format.print(&if args.hook {
        recall::rehearse(&workspace, &request, &clients::typed_part(&request.query))?
    } else {
        search::search(&workspace, &request)?
    })
}

fn write(args: args::Write, place: &Place) -> Result<Exit> {
    let Some(file) = &args.file else {
        return args.format.print(&Message::new(write::GUIDE));
    };
    // A bad flag is a plain failure here, whatever it is for `flow-decision`.
    let decision = args
        .decision
        .decision
        .is_some()
        .then(|| {
            args.decision
                .parse(&args.conversation)
                .map_err(|error| anyhow!("{error}"))
        })
        .transpose()?;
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
        dry_run: args.dry_run,
    };
    let mut written = write::write(&workspace, &request)?;
    if written.written > 0 && !args.dry_run {
        written.coverage = session::coverage(&workspace, args.conversation.who(place)?);
    }
    let exit = args.format.print(&written)?;
    if let Some(decision) = decision.filter(|_| !args.dry_run) {
        // The notes are safe, so this must not look like a failed write.
        decision::record(&workspace, &decision)
            .err()
            .iter()
            .for_each(|error| super::output::warn(&format!("{error:#}")));
    }
    Ok(exit)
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

impl args::Decision {
    fn parse(&self, conversation: &Conversation) -> Result<FlowDecision> {
        FlowDecision::new(
            self.decision.as_deref().unwrap_or_default(),
            self.id.as_deref(),
            self.why.as_deref(),
            conversation.session.as_deref(),
        )
    }
}

/// The argument may be the JSON itself: a client's permission check lets that through, and stops at
/// a here-document with braces in it. A named pipe is read too, so that `<(command)` works.
fn read_input(file: &Path) -> Result<Vec<u8>> {
    let argument = file.as_os_str().as_encoded_bytes();
    if matches!(argument.trim_ascii_start(), [b'{' | b'[' | b'`', ..]) && !file.exists() {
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
            "cannot read {}; name a JSON file, or - for standard input",
            crate::text::clip(&crate::text::redact(&file.to_string_lossy()), 200)
        )
    })
}
