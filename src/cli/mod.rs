//! Parses a command, calls one operation, and prints its answer. Nothing else prints or exits, and
//! only `repo` also reads the environment, for git's variables.

mod args;
mod browser;
mod environment;
mod hook;
mod kb;
#[cfg(target_os = "linux")]
mod keeper;
mod manual;
mod navigation;
mod output;
mod progress;
mod setup;

use std::env;
use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::process::ExitCode;

use anyhow::Result;
use clap::error::{ContextKind, ErrorKind};
use clap::{CommandFactory, Parser};

use crate::answers::pages::{self, graph};
use crate::answers::{self, Exit, Message, NotFound};
use crate::{mcp, session};
use args::{Cli, Command, Place, Which};
use output::Format;

pub fn run() -> ExitCode {
    // Before the parser, whose exit code for a bad argument would block the user's prompt.
    if env::args_os().nth(1).is_some_and(|first| first == "hook") && !asks_for_help() {
        let client = env::args_os().nth(2).unwrap_or_default();
        hook::run(&client.to_string_lossy());
        return ExitCode::SUCCESS;
    }
    let exit = match Cli::try_parse() {
        Ok(cli) => execute(cli).unwrap_or_else(|error| report_error(&error)),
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

fn report_error(error: &anyhow::Error) -> Exit {
    output::warn(&format!("{error:#}"));
    if error.is::<NotFound>() {
        Exit::NotFound
    } else {
        Exit::Failed
    }
}

fn report_usage(usage: &clap::Error) -> Exit {
    let _ = usage.print();
    match usage.kind() {
        ErrorKind::DisplayHelp => Exit::Success,
        ErrorKind::InvalidSubcommand if is_about_first_word(usage) => Exit::NotFound,
        _ => Exit::Failed,
    }
}

fn is_about_first_word(usage: &clap::Error) -> bool {
    let Some(unknown) = usage.get(ContextKind::InvalidSubcommand) else {
        return false;
    };
    let first_word = env::args_os().nth(1);
    first_word.is_some_and(|word| word.to_string_lossy() == unknown.to_string())
}

fn execute(cli: Cli) -> Result<Exit> {
    if cli.version {
        return Format::default().print(&Message::new(env!("CARGO_PKG_VERSION")));
    }
    match cli.command {
        Some(command) => dispatch(command, &cli.place),
        None if io::stdin().is_terminal() => {
            let help = Cli::command().render_help();
            Format::default().print(&Message::new(help.to_string()))
        }
        None => serve_mcp(&cli.place),
    }
}

fn dispatch(command: Command, place: &Place) -> Result<Exit> {
    match command {
        Command::Find(args) => navigation::find(args, place),
        Command::Gs(args) => navigation::gs(args, place),
        Command::Trace(args) => navigation::trace(args, place),
        Command::Why(args) => navigation::why(&args, place),
        Command::Consumers(args) => navigation::consumers(args, place),
        Command::Index(format) => {
            print_state(answers::index::build(&place.workspace()?)?, format, place)
        }
        Command::Status(format) => status(format, place),
        Command::Restart(which) | Command::Stop(which) => stop_keepers(&which, place),
        #[cfg(target_os = "linux")]
        Command::Keeper(args) => keeper::execute(args, place),
        Command::Kb(verb) => kb::execute(verb, place),
        Command::Graph { out, opening } => {
            let progress = progress::on_terminal("Linking");
            let workspace = place.workspace()?;
            let summary = graph::graph(&workspace, out.as_deref(), &*progress)?;
            pages::follow(&workspace);
            opening.report(&summary, &summary.path)
        }
        Command::Completions { shell } => manual::completions(shell),
        Command::Man => manual::man(),
        Command::Capture(args) => capture(&args, place),
        Command::Doctor(format) => format.print(&crate::setup::diagnose(
            &place.workspace()?,
            &place.host()?,
        )?),
        Command::Mcp => serve_mcp(place),
        Command::Init(it) => setup::init(&it, place),
        Command::Unwire(it) => setup::unwire(&it, place),
        Command::Hook { client } => {
            hook::run(&client);
            Ok(Exit::Success)
        }
    }
}

fn capture(args: &args::Capture, place: &Place) -> Result<Exit> {
    let workspace = place.workspace()?;
    if args.seed {
        let page = args.page.map_or(1, NonZeroUsize::get);
        return Format::default().print(&answers::kb::seed::worklist(&workspace, page)?);
    }
    Format::default().print(&session::on_demand(
        &workspace,
        args.conversation.who(place)?,
    )?)
}

fn status(format: Format, place: &Place) -> Result<Exit> {
    match place.workspace() {
        Ok(workspace) => print_state(answers::index::status(&workspace)?, format, place),
        Err(reason) if place.root.is_none() => {
            format.print(&Message::new(format!("No repository here: {reason}")))
        }
        Err(error) => Err(error),
    }
}

fn print_state(
    mut state: answers::index::IndexState,
    format: Format,
    place: &Place,
) -> Result<Exit> {
    let host = place.host()?;
    let repo = host.environment.repo()?;
    state.is_served_globally =
        repo.git().is_some() && !repo.is_opted_out() && crate::setup::global::is_wired(&host);
    format.print(&state)
}

fn stop_keepers(which: &Which, place: &Place) -> Result<Exit> {
    let environment = place.environment()?;
    let stopped = if which.all {
        answers::keeper::stop_all(&environment)?
    } else {
        answers::keeper::stop(&environment)?
    };
    Format::default().print(&stopped)
}

fn serve_mcp(place: &Place) -> Result<Exit> {
    let mut host = place.host()?;
    host.environment = host.environment.owned_by(Some(std::process::id()));
    mcp::serve(host)?;
    Ok(Exit::Success)
}
