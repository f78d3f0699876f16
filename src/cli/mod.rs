//! Parses a command, calls one operation, and prints its answer. Nothing else prints or exits, and
//! only `repo` also reads the environment, for git's variables.

mod args;
mod browser;
mod hook;
mod kb;
#[cfg(target_os = "linux")]
mod keeper;
mod manual;
mod output;
mod progress;
mod setup;

use std::env;
use std::io::{self, IsTerminal, Read};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::error::{ContextKind, ErrorKind};
use clap::{CommandFactory, Parser};

use crate::answers::{self, Environment, Exit, Message, NotFound, Workspace};
use crate::clients::{self, Host};
use crate::index::Patience;
use crate::rank::Standing;
use crate::repo::{Fence, Repo};
use crate::{mcp, session, text};
use args::{Cli, Command, Conversation, Place};
use output::Format;

pub fn run() -> ExitCode {
    // Before the parser, whose exit code for a bad argument would block the user's prompt.
    if env::args_os().nth(1).is_some_and(|first| first == "hook") && !asks_for_help() {
        hook::run(
            env::args_os()
                .nth(2)
                .unwrap_or_default()
                .to_string_lossy()
                .as_ref(),
        );
        return ExitCode::SUCCESS;
    }
    let exit = match Cli::try_parse() {
        Ok(cli) => execute(cli).unwrap_or_else(|error| {
            output::warn(&format!("{error:#}"));
            if error.is::<NotFound>() {
                Exit::NotFound
            } else {
                Exit::Failed
            }
        }),
        Err(usage) => report_usage(&usage),
    };
    ExitCode::from(exit as u8)
}

fn asks_for_help() -> bool {
    env::args_os().len() == 3
        && env::args_os()
            .nth(2)
            .is_some_and(|flag| flag == "--help" || flag == "-h")
}

fn report_usage(usage: &clap::Error) -> Exit {
    let _ = usage.print();
    let unknown = usage
        .get(ContextKind::InvalidSubcommand)
        .map(ToString::to_string);
    let is_first_word = unknown.is_some()
        && unknown
            == env::args_os()
                .nth(1)
                .map(|word| word.to_string_lossy().into_owned());
    match usage.kind() {
        ErrorKind::DisplayHelp => Exit::Success,
        ErrorKind::InvalidSubcommand if is_first_word => Exit::NotFound,
        _ => Exit::Failed,
    }
}

fn execute(cli: Cli) -> Result<Exit> {
    let command = match cli.command {
        _ if cli.version => {
            return Format::default().print(&Message::new(env!("CARGO_PKG_VERSION")));
        }
        Some(command) => command,
        None if io::stdin().is_terminal() => {
            return Format::default()
                .print(&Message::new(Cli::command().render_help().to_string()));
        }
        None => Command::Mcp,
    };
    let place = &cli.place;
    match command {
        Command::Find(it) => {
            let request = answers::find::Request {
                query: if it.terms == ["-"] {
                    query_from_stdin()?
                } else {
                    it.terms.join(" ")
                },
                paths: it.path,
                standing: if it.tests {
                    Standing::TestsLevel
                } else {
                    Standing::TestsLower
                },
                max: it.max.get(),
                page: it.page.get(),
                name_terms: it.via,
            };
            query(place, |workspace| {
                it.format.print(&answers::find::find(workspace, request)?)
            })
        }
        Command::Gs(it) => {
            let (file, symbols, matching, view) = (it.file, it.symbol, it.r#match, it.view);
            let request = answers::gs::Request {
                file,
                symbols,
                matching,
                view,
                is_for_a_page: !it.format.json,
            };
            query(place, |workspace| {
                it.format
                    .print_or_error(answers::gs::gs(workspace, request))
            })
        }
        Command::Trace(it) => {
            let request = answers::trace::Request {
                names: it.names,
                diff: it.diff,
                depth: it.depth,
                budget: it.budget,
            };
            query(place, |workspace| {
                it.format
                    .print_or_error(answers::trace::trace(workspace, &request))
            })
        }
        Command::Consumers(it) => {
            let paths = it
                .paths
                .into_iter()
                .chain(it.files)
                .filter(|path| !path.is_empty())
                .collect();
            it.format
                .print(&answers::consumers::consumers(&place.workspace()?, paths)?)
        }
        Command::Index(format) => format.print(&answers::index::build(&place.workspace()?)?),
        Command::Status(format) => match place.workspace() {
            Err(reason) if place.root.is_none() => {
                format.print(&Message::new(format!("No repository here: {reason}")))
            }
            workspace => format.print(&answers::index::status(&workspace?)?),
        },
        Command::Restart(which) | Command::Stop(which) => {
            let stop = if which.all {
                answers::keeper::stop_all
            } else {
                answers::keeper::stop
            };
            Format::default().print(&stop(&place.environment()?)?)
        }
        #[cfg(target_os = "linux")]
        Command::Keeper(args) => keeper::execute(args, place),
        Command::Kb(verb) => kb::execute(verb, place),
        Command::Graph { out, opening } => {
            let drawn = answers::pages::graph::graph(
                &place.workspace()?,
                out.as_deref(),
                &*progress::on_terminal("Linking"),
            )?;
            opening.report(&drawn, &drawn.path)
        }
        Command::Completions { shell } => manual::completions(shell),
        Command::Man => manual::man(),
        Command::Capture(it) => {
            Format::default().print(&session::on_demand(&place.workspace()?, it.who(place)?)?)
        }
        Command::Doctor(format) => format.print(&crate::setup::diagnose(
            &place.workspace()?,
            &place.host()?,
        )?),
        Command::Mcp => mcp::serve(place.environment()?.owned_by(Some(std::process::id())))
            .map(|()| Exit::Success),
        Command::Init(it) => setup::init(&it, place),
        Command::Unwire(it) => setup::unwire(&it, place),
        Command::Hook { client } => {
            hook::run(&client);
            Ok(Exit::Success)
        }
    }
}

/// For the commands whose every millisecond counts.
fn query(place: &Place, answer: impl FnOnce(&Workspace) -> Result<Exit>) -> Result<Exit> {
    // Handing each piece of work to a sleeping thread would take longer than most pieces do.
    let _ = rayon::ThreadPoolBuilder::new()
        .use_current_thread()
        .build_global();
    let workspace = place.workspace()?;
    output::end_now(answer(&workspace)?)
}

fn query_from_stdin() -> Result<String> {
    let mut bytes = Vec::new();
    // Enough beyond the limit for it to be noticed, also in UTF-16.
    let most = answers::MAX_QUERY_BYTES as u64 * 2 + 4;
    io::stdin()
        .take(most)
        .read_to_end(&mut bytes)
        .context("cannot read the query from standard input")?;
    Ok(text::decode_source(&bytes)
        .context("standard input is not text; pipe in words, an issue or a stack trace")?
        .text
        .into_owned())
}

fn program() -> Option<PathBuf> {
    env::current_exe().and_then(dunce::canonicalize).ok()
}

fn keeper_policy() -> Option<answers::keeper::Policy> {
    let is_off =
        env::var_os("COLDSTART_NO_KEEPER").is_some_and(|value| !value.is_empty() && value != "0");
    let program = env::current_exe()
        .ok()
        .filter(|_| cfg!(target_os = "linux") && !is_off)?;
    let min_sweep_size =
        number_in("COLDSTART_KEEPER_MIN_FILES").unwrap_or(answers::keeper::MIN_SWEEP_SIZE);
    Some(answers::keeper::Policy {
        program,
        min_sweep_size,
        owner: None,
    })
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn fence(repo: &Repo, environment: &Environment) -> Fence {
    clients::fence(
        repo,
        &Host {
            environment: environment.clone(),
            variable,
            program: None,
        },
    )
}

fn number_in(variable: &str) -> Option<usize> {
    env::var(variable).ok()?.trim().parse().ok()
}

impl Conversation {
    fn who(&self, place: &Place) -> Result<Option<session::Who>> {
        let agent = self.agent.clone().filter(|agent| agent != "main");
        Ok(self
            .session
            .clone()
            .map(|session| (session, agent))
            .or(clients::calling_session(&place.host()?)))
    }
}

impl Place {
    fn host(&self) -> Result<Host> {
        Ok(Host {
            environment: self.environment()?,
            variable,
            program: program(),
        })
    }

    fn environment(&self) -> Result<Environment> {
        let chosen_home = env::var_os("COLDSTART_HOME")
            .filter(|home| !home.is_empty())
            .map(PathBuf::from);
        Ok(Environment {
            cwd: env::current_dir()
                .context("the working directory is gone; change to one that exists")?,
            home: dirs::home_dir(),
            user_cache: chosen_home.or_else(|| Some(dirs::cache_dir()?.join("coldstart"))),
            root: self.root.clone(),
            cache_dir: self.cache_dir.clone(),
            keeper: keeper_policy(),
            fence,
        })
    }

    fn workspace(&self) -> Result<Workspace> {
        Workspace::open(
            &self.environment()?,
            Patience::Wait(progress::on_terminal("Indexing")),
        )
    }
}
