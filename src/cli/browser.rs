//! Shows a page that has been written to the person at the terminal.

use std::path::Path;

use anyhow::Result;
use clap::Args;

use super::output::{self, Format};
use crate::answers::{Answer, Exit};

#[derive(Args)]
pub struct Opening {
    /// Write the page without opening a browser
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    format: Format,
}

impl Opening {
    /// A program that asks for JSON wants no window.
    pub fn report(&self, answer: &impl Answer, page: &Path) -> Result<Exit> {
        let exit = self.format.print(answer)?;
        if !self.no_open && !self.format.json && open::that_detached(page).is_err() {
            output::warn("no browser could be started; open the file yourself");
        }
        Ok(exit)
    }
}
