//! The hidden command by which coldstart starts its own keeper.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::args::Place;
use super::environment::{number_in, program};
use super::output::Format;
use crate::answers::{Exit, Message};
use crate::keeper::{self, KeeperSettings};
use crate::repo::ConfinedPath;

const IDLE_SECONDS: usize = 30 * 60;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long)]
    cache: PathBuf,
    #[arg(long)]
    owner: Option<u32>,
    /// Bring the index up to date once, for a keeper
    #[arg(long)]
    refresh: bool,
}

pub fn execute(args: Args, place: &Place) -> Result<Exit> {
    ensure!(
        place.root.is_some(),
        "only coldstart runs this command; a query starts the keeper"
    );
    let environment = place.environment()?;
    let cache = ConfinedPath::chosen(&args.cache).private();
    if args.refresh {
        return Format::default().print(&Message::new(keeper::refresh(&environment, &cache)?));
    }
    let idle = Duration::from_secs(
        number_in("COLDSTART_KEEPER_IDLE_SECONDS").unwrap_or(IDLE_SECONDS) as u64,
    );
    let program = program().context("cannot find this program's file")?;
    keeper::run(KeeperSettings {
        repo: environment.repo()?,
        cache,
        program,
        owner: args.owner,
        idle,
    });
    Ok(Exit::Success)
}
