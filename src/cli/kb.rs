//! The `kb` verbs and their flags.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};
use clap::{Args, Subcommand};

use super::args::Place;
use super::output::Format;
use crate::answers::kb::{lookup, search, show, status, write};
use crate::answers::{Exit, Message, Workspace};
use crate::index::Patience;
use crate::notebook::write::Reuse;
use crate::repo::disk;

#[derive(Subcommand)]
pub enum Verb {
    /// Search the notes
    #[command(after_help = "Example:\n  coldstart kb search session cookie")]
    Search(Search),
    /// Show what the notebook says about a file, or one symbol of it
    #[command(after_help = "Example:\n  coldstart kb lookup src/app.py App.run")]
    Lookup {
        /// The file
        path: String,
        /// As `method` or `Class.method`
        symbol: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    /// Show one note in full
    #[command(after_help = "Example:\n  coldstart kb show how-an-order-is-paid")]
    Show(OneNote),
    /// Write, correct or withdraw notes. With no argument, show the format
    #[command(
        after_help = "Example:\n  echo '{\"type\":\"file-single\",\"path\":\"cart.py\",\"summary\":\"Totals are in cents.\"}' | coldstart kb write -"
    )]
    Write(Write),
    /// Count the notes, or list those on some files with their states
    #[command(after_help = "Example:\n  coldstart kb status --paths src/app.py,src/cart.py")]
    Status {
        /// The files to report on
        #[arg(long, value_name = "A,B", value_delimiter = ',')]
        paths: Vec<String>,
        #[command(flatten)]
        format: Format,
    },
}

#[derive(Args)]
pub struct OneNote {
    /// The note's id
    id: String,
    #[command(flatten)]
    format: Format,
}

#[derive(Args)]
pub struct Search {
    /// Words, identifiers or paths, in any script
    #[arg(required = true)]
    words: Vec<String>,
    /// The most notes to show [default: 8]
    #[arg(long, value_name = "N")]
    max: Option<NonZeroUsize>,
    /// Show only what a prompt of these words would recall
    #[arg(long)]
    hook: bool,
    /// Leave these notes out
    #[arg(long, value_name = "ID,ID", value_delimiter = ',')]
    seen: Vec<String>,
    /// Never build the index; without one, moved files and absences go unchecked
    #[arg(long)]
    no_index: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Args)]
pub struct Write {
    /// A JSON file with one note or a list of them; - for standard input
    file: Option<PathBuf>,
    /// Write into this existing note
    #[arg(long, value_name = "ID", conflicts_with = "new")]
    into: Option<String>,
    /// The note is new, although it resembles another
    #[arg(long)]
    new: bool,
    /// Skip the duplicate gate, for facets too
    #[arg(long)]
    force: bool,
    /// Check the notes and write nothing
    #[arg(long)]
    dry_run: bool,
    /// The session that asked for the notes
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// The subagent within that session
    #[arg(long, value_name = "ID")]
    agent: Option<String>,
    #[command(flatten)]
    decision: Decision,
    #[command(flatten)]
    format: Format,
}

#[derive(Args)]
pub struct Decision {
    /// Record whether the work called for a flow
    #[arg(long, value_name = "none|new|update")]
    decision: Option<String>,
    /// The flow that the decision is about
    #[arg(long)]
    id: Option<String>,
    /// The reason for the decision
    #[arg(long, value_name = "TEXT")]
    why: Option<String>,
}

pub fn execute(verb: Verb, place: &Place) -> Result<Exit> {
    match verb {
        Verb::Search(it) => search(it, place),
        Verb::Lookup { path, symbol, format } => {
            format.print(&lookup::lookup(&place.workspace()?, &path, symbol.as_deref())?)
        }
        Verb::Show(it) => it.format.print(&show::show(&place.workspace()?, &it.id)?),
        Verb::Write(it) => write(it, place),
        Verb::Status { paths, format } => {
            let workspace = place.workspace()?;
            format.print(&match paths.as_slice() {
                _ if format.json && !workspace.notebook.exists() => status::Overview::Empty { notes: [], paths: [] },
                [] => status::counts(&workspace)?,
                paths => status::of_paths(&workspace, paths)?,
            })
        }
    }
}

fn search(args: Search, place: &Place) -> Result<Exit> {
    let workspace =
        if args.no_index { Workspace::open(&place.surroundings()?, Patience::Hurry)? } else { place.workspace()? };
    let default_max = if args.hook { crate::session::MAX_RECALLED } else { search::DEFAULT_MAX };
    let request = search::Request {
        query: args.words.join(" "),
        max: args.max.map_or(default_max, NonZeroUsize::get),
        seen: args.seen,
    };
    args.format.print(&if args.hook {
        crate::session::rehearse_recall(&workspace, &request)?
    } else {
        search::search(&workspace, &request)?
    })
}

fn write(args: Write, place: &Place) -> Result<Exit> {
    let Some(file) = &args.file else { return args.format.print(&Message::new(write::GUIDE)) };
    let specs = write::parse_specs(&read_input(file)?)?;
    let request = write::Request {
        specs,
        reuse: Reuse { into: args.into, is_new: args.new, force: args.force },
        dry_run: args.dry_run,
    };
    let workspace = place.workspace()?;
    let decision = args
        .decision
        .decision
        .as_deref()
        .map(|choice| args.decision.parse(choice, args.session.as_deref()))
        .transpose();
    let decision = decision.map_err(|error| anyhow::anyhow!("{error}"))?;
    let written = write::write(&workspace, &request)?;
    decision
        .filter(|_| !args.dry_run)
        .iter()
        .try_for_each(|decision| crate::answers::kb::decision::record(&workspace, decision).map(drop))?;
    args.format.print(&written)
}

impl Decision {
    fn parse(&self, choice: &str, session: Option<&str>) -> Result<crate::answers::kb::decision::FlowDecision> {
        crate::answers::kb::decision::FlowDecision::new(choice, self.id.as_deref(), self.why.as_deref(), session)
    }
}

/// A named pipe is read too, so that `<(command)` works.
fn read_input(file: &Path) -> Result<Vec<u8>> {
    if file == Path::new("-") {
        return disk::read_stream_limited(io::stdin().lock(), write::MAX_INPUT_BYTES)
            .context("cannot read the notes from standard input");
    }
    let bytes = fs::File::open(file).and_then(|opened| disk::read_stream_limited(opened, write::MAX_INPUT_BYTES));
    bytes.with_context(|| {
        format!(
            "cannot read {}; name a JSON file, or - for standard input",
            crate::text::clip(&crate::text::redact(&file.to_string_lossy()), 200)
        )
    })
}
