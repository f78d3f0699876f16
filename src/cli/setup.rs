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
use crate::clients::{self, CLIENTS, Client, Host, Transport, setup};

const CANCELLED: &str = "cancelled; nothing was changed";

pub fn init(args: &args::Init, place: &Place) -> Result<Exit> {
    let host = place.host()?;
    let can_ask = io::stdin().is_terminal() && io::stderr().is_terminal();
    let mut clients = match args.client.as_slice() {
        [] if can_ask => ask_for_clients(&host)?,
        [] => clients_in_use(&host)?,
        names => names
            .iter()
            .map(|name| {
                clients::named(name)
                    .with_context(|| format!("`{name}` is not a client; use {}", known_names()))
            })
            .collect::<Result<_>>()?,
    };
    clients.sort_by_key(|client| client.name());
    clients.dedup_by_key(|client| client.name());
    ensure!(
        !clients.is_empty(),
        "no client was chosen or seen in use here; pass --client with any of {}",
        known_names()
    );
    let asked = (can_ask && args.client.is_empty() && args.experience.is_none())
        .then(ask_for_experience)
        .transpose()?;
    let request = setup::Init {
        clients,
        experience: args.experience.or(asked),
        is_local: args.local,
        share_notebook: args.commit_notebook,
        dry_run: args.dry_run,
    };
    Format::default().print(&setup::init(
        &host,
        &request,
        progress::on_terminal("Indexing"),
    )?)
}

pub fn unwire(args: &args::Unwire, place: &Place) -> Result<Exit> {
    Format::default().print(&setup::unwire(
        &place.host()?,
        &setup::Unwire {
            purge: args.purge,
            dry_run: args.dry_run,
        },
    )?)
}

fn known_names() -> String {
    CLIENTS.map(|client| client.name()).join(", ")
}

fn clients_in_use(host: &Host) -> Result<Vec<&'static dyn Client>> {
    let repo = host.environment.repo()?;
    Ok(CLIENTS
        .into_iter()
        .filter(|client| client.is_in_use(&repo, host))
        .collect())
}

fn ask_for_clients(host: &Host) -> Result<Vec<&'static dyn Client>> {
    let in_use = clients_in_use(host)?;
    let items = CLIENTS.map(|client| {
        (
            client.name(),
            in_use.iter().any(|used| used.name() == client.name()),
        )
    });
    let question = MultiSelect::new()
        .with_prompt("Which clients? (space chooses, enter confirms)")
        .items_checked(items);
    Ok(answer_to(|| question.interact_opt())?
        .into_iter()
        .map(|chosen| CLIENTS[chosen])
        .collect())
}

fn ask_for_experience() -> Result<Transport> {
    let question = Select::new()
        .with_prompt("How should the agent call coldstart?")
        .items(["as shell commands", "as MCP tools too"])
        .default(0);
    Ok([Transport::Cli, Transport::Mcp][answer_to(|| question.interact_opt())?])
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
