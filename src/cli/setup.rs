//! The `init` and `unwire` commands. On a terminal, `init` asks for what its flags leave open.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, bail, ensure};
use dialoguer::console::Term;
use dialoguer::{MultiSelect, Select};
use signal_hook::consts::SIGINT;

use super::args::{self, Place};
use super::output::Format;
use super::progress;
use crate::answers::Exit;
use crate::clients::{self, CLIENTS, Client, Transport};
use crate::setup::{self, InitRequest, UnwireRequest};

const CANCELLED: &str = "cancelled; nothing was changed";

pub fn init(args: &args::Init, place: &Place) -> Result<Exit> {
    let host = place.host()?;
    let can_ask = io::stdin().is_terminal() && io::stderr().is_terminal();
    let asks = can_ask && args.client.is_empty();
    let repo = if args.global {
        None
    } else {
        Some(host.environment.repo()?)
    };
    let is_in_use = |client: &dyn Client| clients::is_in_use(client, repo.as_ref(), &host);
    let mut clients = if asks {
        ask_for_clients(is_in_use)?
    } else if args.client.is_empty() {
        clients::all().filter(|&it| is_in_use(it)).collect()
    } else {
        clients_named(&args.client)?
    };
    clients.sort_by_key(|client| client.name());
    clients.dedup_by_key(|client| client.name());
    ensure!(
        !clients.is_empty(),
        "no client was chosen or seen in use here; pass --client with any of {}",
        client_names().join(", ")
    );
    let mut transport = args.experience;
    if asks && transport.is_none() {
        transport = Some(ask_for_transport()?);
    }
    let request = InitRequest {
        clients,
        transport,
        is_local: args.local,
        share_notebook: args.commit_notebook,
        dry_run: args.dry_run,
    };
    let report = if args.global {
        setup::global::init(&host, &request)?
    } else {
        setup::init(&host, &request, progress::on_terminal("Indexing"))?
    };
    Format::default().print(&report)
}

pub fn unwire(args: &args::Unwire, place: &Place) -> Result<Exit> {
    if args.global {
        return Format::default().print(&setup::global::unwire(&place.host()?, args.dry_run)?);
    }
    let request = UnwireRequest {
        purge: args.purge,
        dry_run: args.dry_run,
    };
    Format::default().print(&setup::unwire(&place.host()?, &request)?)
}

/// The help of `--client`.
pub fn client_help() -> String {
    let mut names = client_names();
    let last = names.pop().unwrap_or_default();
    format!(
        "The clients to wire: {} or {last} [default: those in use]",
        names.join(", ")
    )
}

fn client_names() -> Vec<&'static str> {
    clients::all().map(|client| client.name()).collect()
}

fn clients_named(names: &[String]) -> Result<Vec<&'static dyn Client>> {
    let mut named = Vec::new();
    for name in names {
        let Some(client) = clients::named(name) else {
            bail!(
                "`{name}` is not a client; use {}",
                client_names().join(", ")
            );
        };
        named.push(client);
    }
    Ok(named)
}

fn ask_for_clients(is_in_use: impl Fn(&dyn Client) -> bool) -> Result<Vec<&'static dyn Client>> {
    let items = clients::all().map(|client| (client.name(), is_in_use(client)));
    let question = MultiSelect::new()
        .with_prompt("Which clients? (space chooses, enter confirms)")
        .items_checked(items);
    let chosen = answer_to(|| question.interact_opt())?;
    Ok(chosen
        .into_iter()
        .map(|position| CLIENTS[position])
        .collect())
}

fn ask_for_transport() -> Result<Transport> {
    let question = Select::new()
        .with_prompt("How should the agent call coldstart?")
        .items(["as shell commands", "as MCP tools too"])
        .default(0);
    let chosen = answer_to(|| question.interact_opt())?;
    Ok([Transport::Cli, Transport::Mcp][chosen])
}

/// A menu hides the cursor, so Ctrl-C must cancel the question and not end the process in it.
fn answer_to<T>(question: impl FnOnce() -> dialoguer::Result<Option<T>>) -> Result<T> {
    static INTERRUPT_ENDS_US: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
        let flag = Arc::default();
        let _ = signal_hook::flag::register_conditional_default(SIGINT, Arc::clone(&flag));
        flag
    });
    INTERRUPT_ENDS_US.store(false, Ordering::SeqCst);
    let answer = question();
    let _ = Term::stderr().show_cursor();
    INTERRUPT_ENDS_US.store(true, Ordering::SeqCst);
    match answer {
        Err(dialoguer::Error::IO(error)) if error.kind() == io::ErrorKind::Interrupted => {
            bail!(CANCELLED)
        }
        answer => answer?.context(CANCELLED),
    }
}
