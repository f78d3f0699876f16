//! The `kb` verbs and their flags.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand, ValueEnum};

use crate::answers::kb::check::FailOn;
use crate::answers::kb::{repair, repair_aliases};
use crate::cli::args::Conversation;
use crate::cli::browser::Opening;
use crate::cli::output::Format;
use crate::notebook::NoteType;

const REPAIR_LIMIT: NonZeroUsize = NonZeroUsize::new(repair::DEFAULT_LIMIT).unwrap();
const REVIEW_LIMIT: NonZeroUsize = NonZeroUsize::new(repair_aliases::DEFAULT_LIMIT).unwrap();

#[derive(Subcommand)]
pub enum Verb {
    /// Search the notes
    #[command(after_help = "Example:\n  coldstart kb search session cookie")]
    Search(Search),
    /// Show what the notebook says about a file, one symbol of it, or a folder
    #[command(after_help = "Example:\n  coldstart kb lookup src/app.py App.run")]
    Lookup(Lookup),
    /// Show one note in full
    #[command(after_help = "Example:\n  coldstart kb show how-an-order-is-paid")]
    Show(OneNote),
    /// Write, correct or withdraw notes. With no argument, show the format
    #[command(after_help = "Example:\n  \
            echo '{\"type\":\"file-single\",\"path\":\"a.py\",\"summary\":\"Uses cents.\"}' \
            | coldstart kb write -")]
    Write(Write),
    /// Write the notebook as a web page, and open it
    #[command(after_help = "Example:\n  coldstart kb view")]
    View(Opening),
    /// Show how well the notes cover the code and what use they get, or the notes on some files
    #[command(after_help = "Example:\n  coldstart kb status\n  \
            coldstart kb status --paths src/app.py,src/cart.py")]
    Status(Status),
    /// List the notes, latest first
    #[command(after_help = "Example:\n  coldstart kb list --type flow")]
    List(List),
    /// Show a note's history, and who wrote each shared record
    #[command(after_help = "Example:\n  coldstart kb log how-an-order-is-paid")]
    Log(OneNote),
    /// Show what changed in a note's code since it was verified, or in the notes on a branch
    #[command(after_help = "Example:\n  coldstart kb diff how-an-order-is-paid\n  \
            coldstart kb diff --since origin/main")]
    Diff(Diff),
    /// Stamp a note again, after reading its code and finding that it holds
    #[command(
        after_help = "Example:\n  coldstart kb verify how-an-order-is-paid --path src/cart.py"
    )]
    Verify(Verify),
    /// List stale notes, and exit with 1 if there are any
    #[command(after_help = "Example:\n  coldstart kb check --since origin/main --fail-on broken")]
    Check(Check),
    /// Report damaged logs, disputes, dead anchors, repeats and loose links
    #[command(after_help = "Example:\n  coldstart kb lint")]
    Lint {
        #[command(flatten)]
        index: IndexUse,
        #[command(flatten)]
        format: Format,
    },
    /// Work through broken, disputed and changed notes, and then those that lack something
    #[command(after_help = "Example:\n  coldstart kb repair --path src/cart.py")]
    Repair(Repair),
    /// List the notes whose code is all gone
    #[command(after_help = "Example:\n  coldstart kb prune --yes")]
    Prune {
        /// Retract them
        #[arg(long)]
        yes: bool,
        #[command(flatten)]
        format: Format,
    },
    /// List notes whose search words are due for review
    #[command(after_help = "Example:\n  coldstart kb repair-aliases --limit 5")]
    RepairAliases(RepairAliases),
    /// Write the notes as Markdown files
    #[command(after_help = "Example:\n  coldstart kb render")]
    Render {
        /// Only this note
        #[arg(long)]
        id: Option<String>,
    },
    /// Commit a shared notebook, and nothing else
    #[command(after_help = "Example:\n  coldstart kb commit -m 'Add notes on checkout'")]
    Commit {
        /// The commit message
        #[arg(short, long, value_name = "TEXT")]
        message: Option<String>,
    },
    /// Create or share the notebook. Adds Claude Code's hooks if no client is wired
    #[command(after_help = "Example:\n  coldstart kb init --commit-notebook")]
    Init {
        /// Share the notebook through git
        #[arg(long)]
        commit_notebook: bool,
    },
    /// Publish private notes, as they read now, in the shared notebook
    #[command(after_help = "Example:\n  coldstart kb share how-an-order-is-paid")]
    Share(Share),
    /// Fold the shared writes into the logs. Run it on the main branch
    #[command(after_help = "Example:\n  coldstart kb compact")]
    Compact(Format),
    /// Erase a note, its history and every local copy of its text
    #[command(after_help = "Example:\n  coldstart kb forget how-an-order-is-paid")]
    Forget {
        #[command(flatten)]
        note: OneNote,
        /// Only what is private of it, leaving the team's records
        #[arg(long)]
        private: bool,
    },
    /// Move the private notes of an earlier release to where git cannot delete them
    #[command(after_help = "Example:\n  coldstart kb migrate")]
    Migrate,
}

#[derive(Args)]
pub struct IndexUse {
    /// Never build the index; without one, moved files and absences go unchecked
    #[arg(long)]
    pub no_index: bool,
}

#[derive(Args)]
pub struct OneNote {
    /// The note's id
    pub id: String,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Args)]
pub struct Diff {
    /// The note's id
    #[arg(required_unless_present = "since")]
    pub id: Option<String>,
    /// Show how the shared notes themselves changed since this git ref
    #[arg(long, value_name = "REF")]
    pub since: Option<String>,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Args)]
pub struct Check {
    /// Check agents' instruction files instead, for paths and symbols that the repository has lost
    #[arg(long)]
    pub docs: bool,
    /// Only those that changes since this git ref made stale
    #[arg(long, value_name = "REF")]
    pub since: Option<String>,
    /// Which notes make it exit with 1
    #[arg(long, value_name = "WHICH", value_enum, default_value_t)]
    pub fail_on: FailOn,
    /// How to print them
    #[arg(
        long = "format",
        value_name = "FORMAT",
        value_enum,
        default_value_t,
        conflicts_with = "json"
    )]
    pub layout: Layout,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Layout {
    /// A page to read
    #[default]
    Text,
    /// The same as --json
    Json,
    /// Annotations for GitHub Actions, on the lines that changed
    Github,
}

#[derive(Args)]
pub struct Share {
    /// The notes' ids
    #[arg(value_name = "ID", required_unless_present = "all")]
    pub ids: Vec<String>,
    /// Every private note
    #[arg(long, conflicts_with = "ids")]
    pub all: bool,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Args)]
pub struct Search {
    /// Words, identifiers or paths, in any script
    #[arg(required = true)]
    pub words: Vec<String>,
    /// The most notes to show [default: 8]
    #[arg(long, value_name = "N")]
    pub max: Option<NonZeroUsize>,
    /// Show only what a prompt of these words would recall
    #[arg(long)]
    pub hook: bool,
    /// With --hook: say why each note passed or failed
    #[arg(long, requires = "hook")]
    pub explain: bool,
    /// Leave these notes out
    #[arg(long, value_name = "ID,ID", value_delimiter = ',')]
    pub seen: Vec<String>,
    #[command(flatten)]
    pub index: IndexUse,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Args)]
pub struct Write {
    /// Notes, as JSON or as plain lines; or a file that holds them; or - for standard input
    #[arg(value_name = "JSON|FILE|-")]
    pub file: Option<PathBuf>,
    /// Write into this existing note
    #[arg(long, value_name = "ID", conflicts_with = "new")]
    pub into: Option<String>,
    /// The note is new, although it resembles another
    #[arg(long)]
    pub new: bool,
    /// Skip the duplicate gate, for facets too
    #[arg(long)]
    pub force: bool,
    /// Keep the notes out of git, although the notebook is shared
    #[arg(long)]
    pub private: bool,
    /// Check the notes and write nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub conversation: Conversation,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Args)]
pub struct Lookup {
    /// The file or folder; . for the notes on the whole repository
    pub path: String,
    /// As `method` or `Class.method`
    pub symbol: Option<String>,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Args)]
pub struct Status {
    /// The files to report on
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub paths: Vec<String>,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Args)]
pub struct List {
    /// Only notes of this type
    #[arg(long, value_parser = note_type_parser())]
    pub r#type: Option<NoteType>,
    /// Retracted and superseded notes too
    #[arg(long)]
    pub all: bool,
    /// Only those whose code has changed or gone
    #[arg(long, conflicts_with = "all")]
    pub stale: bool,
    /// Notes to skip
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub offset: usize,
    /// The most notes to show
    #[arg(long, value_name = "N", default_value = "50")]
    pub limit: NonZeroUsize,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Args)]
pub struct Verify {
    #[command(flatten)]
    pub note: OneNote,
    /// Only the claims on these files
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub path: Vec<String>,
    /// Only the facets, steps and anchors on these symbols
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub symbol: Vec<String>,
    /// Only this claim, such as 'step 2' or 'invariant 1'. It may be repeated
    #[arg(long, value_name = "NAME")]
    pub claim: Vec<String>,
}

#[derive(Args)]
pub struct Repair {
    /// Only these notes
    #[arg(value_name = "ID")]
    pub ids: Vec<String>,
    /// Only the notes on this file, or on code that uses it
    #[arg(long, value_name = "FILE")]
    pub path: Option<String>,
    /// Notes to skip
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub offset: usize,
    /// The most notes to show
    #[arg(long, value_name = "N", default_value_t = REPAIR_LIMIT)]
    pub limit: NonZeroUsize,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Args)]
pub struct RepairAliases {
    /// Notes to skip
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub offset: usize,
    /// The most notes to show
    #[arg(long, value_name = "N", default_value_t = REVIEW_LIMIT)]
    pub limit: NonZeroUsize,
    #[command(flatten)]
    pub format: Format,
}

fn note_type_parser() -> impl TypedValueParser<Value = NoteType> {
    PossibleValuesParser::new(["file", "flow", "lesson"])
        .try_map(|name| serde_json::from_value::<NoteType>(name.into()))
}
