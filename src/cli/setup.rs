//! The `init` and `unwire` commands.

use anyhow::{Context, Result};

use super::args::{self, Place};
use super::output::Format;
use super::progress;
use crate::answers::Exit;
use crate::clients::{self, CLIENTS, setup};

pub fn init(args: &args::Init, place: &Place) -> Result<Exit> {
    let known = || CLIENTS.map(|client| client.name()).join(", ");
    let client = |name: &String| {
        clients::named(name).with_context(|| format!("`{name}` is not a client; use one of {}", known()))
    };
    let request = setup::Init {
        clients: args.client.iter().map(client).collect::<Result<_>>()?,
        share_notebook: args.commit_notebook,
        dry_run: args.dry_run,
    };
    Format::default().print(&setup::init(&place.surroundings()?, &request, progress::on_terminal())?)
}

pub fn unwire(args: &args::Unwire, place: &Place) -> Result<Exit> {
    Format::default()
        .print(&setup::unwire(&place.surroundings()?, &setup::Unwire { purge: args.purge, dry_run: args.dry_run })?)
}
