//! The commands and their flags. Help is made from these definitions.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

use super::browser::Opening;
use super::kb::Verb;
use super::output::Format;
use crate::answers::{find, gs, trace};
use crate::clients::Transport;

/// Codebase memory for AI coding agents: a fast index, and notes that are checked against the code.
#[derive(Parser)]
#[command(name = "coldstart", bin_name = "coldstart", max_term_width = 110)]
#[command(after_help = "Example:\n  coldstart find session cookie\n  \
        coldstart init --client claude --experience cli")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub place: Place,
    /// Print the version
    #[arg(short, long, short_alias = 'V')]
    pub version: bool,
}

#[derive(Args, Default)]
#[command(next_display_order = 100)]
pub struct Place {
    /// The repository's root [default: found from the working directory]
    #[arg(long, global = true, value_name = "DIR")]
    pub root: Option<PathBuf>,
    /// Keep the index under this folder
    #[arg(long, global = true, value_name = "DIR")]
    pub cache_dir: Option<PathBuf>,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Rank the files that match some terms, with the evidence for each
    #[command(after_help = "Example:\n  coldstart find save_session cookie --path 'src/**'")]
    Find(Find),
    /// Show a file's symbols, callers, imports and importers, or a map of a folder
    #[command(after_help = "Example:\n  coldstart gs src/app.py\n  \
            coldstart gs app.py --symbol App.run,main")]
    Gs(Gs),
    /// Show the call path between symbols, what surrounds one, or what a change touches
    #[command(after_help = "Example:\n  coldstart trace login Session.save\n  \
            coldstart trace app.py:login --depth 3\n  \
            coldstart trace 'DELETE /v1/roles/7'\n  \
            coldstart trace --diff main")]
    Trace(Trace),
    /// Show why a file or a symbol is as it is: its notes, its documents and its commits
    #[command(after_help = "Example:\n  coldstart why src/app.py App.run")]
    Why(Why),
    /// Count the files that use each of some files
    #[command(after_help = "Example:\n  coldstart consumers src/app.py src/cli.py")]
    Consumers(Consumers),
    /// Read and write the notebook
    #[command(
        subcommand,
        after_help = "Example:\n  coldstart kb search session cookie"
    )]
    Kb(Verb),
    /// Draw the folders and files, with their links and notes, as a web page, and open it
    #[command(after_help = "Example:\n  coldstart graph --out graph.html")]
    Graph {
        /// Where to write the page [default: .coldstart/graph.html]
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
        #[command(flatten)]
        opening: Opening,
    },
    /// Print the request for notes on the files that were just worked on
    #[command(after_help = "Example:\n  coldstart capture\n  coldstart capture --seed")]
    Capture(Capture),
    /// Wire coding clients to this repository, or to all
    #[command(
        after_help = "Example:\n  coldstart init --client claude --experience cli\n  \
            coldstart init --global --client claude,codex"
    )]
    Init(Init),
    /// Undo init, or opt this repository out of init --global. The notebook stays unless it is purged
    #[command(after_help = "Example:\n  coldstart unwire --dry-run")]
    Unwire(Unwire),
    /// Check that each client's hooks are wired and fire, and that the index and notebook are sound
    #[command(after_help = "Example:\n  coldstart doctor")]
    Doctor(Format),
    /// Serve the tools over MCP on standard input and output
    #[command(after_help = "Example:\n  coldstart mcp --root .")]
    Mcp,
    /// Build or update the index now, instead of at the next query
    #[command(after_help = "Example:\n  coldstart index")]
    Index(Format),
    /// Show the state of this repository's index, notebook and hooks
    #[command(after_help = "Example:\n  coldstart status")]
    Status(Format),
    /// End the keeper, the background watcher of a large tree; the next query starts another
    #[command(after_help = "Example:\n  coldstart restart --all")]
    Restart(Which),
    /// The same as restart
    #[command(after_help = "Example:\n  coldstart stop")]
    Stop(Which),
    /// Print the completion script for a shell
    #[command(after_help = "Example:\n  \
            coldstart completions bash > ~/.local/share/bash-completion/completions/coldstart")]
    Completions {
        /// The shell that will read it
        shell: clap_complete::Shell,
    },
    /// Print the man page
    #[command(after_help = "Example:\n  coldstart man > ~/.local/share/man/man1/coldstart.1")]
    Man,
    #[cfg(target_os = "linux")]
    #[command(hide = true)]
    Keeper(super::keeper::Args),
    /// Answer one client event from standard input. Clients run it, and it always exits with 0
    #[command(after_help = "Example:\n  coldstart hook claude < event.json")]
    Hook {
        /// The client that sends the event
        client: String,
    },
}

#[derive(Args)]
pub struct Find {
    /// Words, identifiers, a path, an error message or a whole issue; - reads them from standard
    /// input
    #[arg(required = true)]
    pub terms: Vec<String>,
    /// Only files that match these comma-separated globs; a leading ! excludes
    #[arg(long, value_name = "GLOBS")]
    pub path: Vec<String>,
    /// Rank tests level with other source
    #[arg(long)]
    pub tests: bool,
    /// Files on a page
    #[arg(long, value_name = "N", default_value_t = NonZeroUsize::new(find::DEFAULT_MAX).unwrap())]
    pub max: NonZeroUsize,
    /// The page to show
    #[arg(long, value_name = "N", default_value = "1")]
    pub page: NonZeroUsize,
    /// Name the terms that each file matched
    #[arg(long)]
    pub via: bool,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Args)]
pub struct Gs {
    /// A path, or the end of exactly one; a folder, or . for the repository
    pub file: String,
    /// Print the bodies of these symbols
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub symbol: Vec<String>,
    /// Only names that hold this text, either of a|b, or /a regex/
    #[arg(long, value_name = "TEXT")]
    pub r#match: Option<String>,
    /// The part to show
    #[arg(long, value_enum, default_value_t)]
    pub view: gs::View,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Args)]
pub struct Trace {
    /// Each as name, Type.method, path:name, path:line or a URL
    #[arg(value_name = "SYMBOL", required_unless_present = "diff")]
    pub names: Vec<String>,
    /// Trace the symbols that changed since this commit, or since the branch left it
    #[arg(long, value_name = "REF", num_args = 0..=1, default_missing_value = "HEAD")]
    #[arg(conflicts_with = "names")]
    pub diff: Option<String>,
    /// Levels of callers and callees [default: 2 for a symbol, 1 for a diff]
    #[arg(long, value_name = "N")]
    pub depth: Option<usize>,
    /// The most that the page may take
    #[arg(long, value_name = "BYTES", default_value_t = trace::DEFAULT_BUDGET)]
    pub budget: usize,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Args)]
pub struct Why {
    /// A path, or the end of exactly one
    pub file: String,
    /// As name or Type.method
    pub symbol: Option<String>,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Args)]
pub struct Consumers {
    /// The files to ask about
    #[arg(value_name = "PATH")]
    pub files: Vec<String>,
    /// Further paths, comma-separated
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub paths: Vec<String>,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Args)]
pub struct Init {
    #[arg(long, value_name = "NAME,NAME", value_delimiter = ',')]
    #[arg(help = super::setup::client_help())]
    pub client: Vec<String>,
    /// How the agent calls coldstart [default: as before, or else cli]
    #[arg(long, value_enum)]
    pub experience: Option<Transport>,
    /// Wire your own settings, for every git repository on this machine
    #[arg(long, conflicts_with_all = ["local", "commit_notebook"])]
    pub global: bool,
    /// For you alone: change no tracked file, and hide the new ones from git
    #[arg(long, conflicts_with = "commit_notebook")]
    pub local: bool,
    /// Share the notebook through git
    #[arg(long)]
    pub commit_notebook: bool,
    /// Print the changes as a diff, and make none
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Args)]
pub struct Unwire {
    /// Undo init --global
    #[arg(long, conflicts_with = "purge")]
    pub global: bool,
    /// Delete the notebook too
    #[arg(long)]
    pub purge: bool,
    /// Print the changes as a diff, and make none
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Args)]
pub struct Capture {
    /// Print a worklist for a repository's first notes instead, drawn from its history
    #[arg(long, conflicts_with = "session")]
    pub seed: bool,
    /// The page of that worklist [default: the first with work left]
    #[arg(long, value_name = "N", requires = "seed")]
    pub page: Option<NonZeroUsize>,
    #[command(flatten)]
    pub conversation: Conversation,
}

#[derive(Args)]
pub struct Conversation {
    /// The client's session [default: the one that runs this command, or else the latest]
    #[arg(long, value_name = "ID")]
    pub session: Option<String>,
    /// A subagent of that session
    #[arg(long, value_name = "ID", requires = "session")]
    pub agent: Option<String>,
}

#[derive(Args)]
pub struct Which {
    /// In every repository
    #[arg(long)]
    pub all: bool,
}
