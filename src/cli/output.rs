//! Answers go to standard output, as a page or as JSON. Everything else goes to standard error.

use std::env;
use std::io::{self, IsTerminal, Write};

use anyhow::{Context, Result};
use clap::Args;
use serde_json::json;

use crate::answers::{Answer, Exit};
use crate::text;

#[derive(Args, Clone, Copy, Default)]
pub struct Format {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

impl Format {
    pub fn print(self, answer: &impl Answer) -> Result<Exit> {
        let text = if self.json {
            answer.json()?
        } else if wants_colour() {
            answer.page_in_colour()
        } else {
            answer.page()
        };
        emit(&text)?;
        Ok(answer.exit())
    }

    /// For commands whose callers expect a failure as JSON too.
    pub fn print_or_error(self, answer: Result<impl Answer>) -> Result<Exit> {
        if self.json
            && let Err(error) = &answer
        {
            let reply = json!({"error": format!("{error:#}")});
            emit(&(text::inert_json(&reply.to_string()) + "\n"))?;
        }
        self.print(&answer?)
    }
}

fn wants_colour() -> bool {
    let is_refused = env::var_os("NO_COLOR").is_some_and(|it| !it.is_empty())
        || env::var_os("TERM").is_some_and(|it| it == "dumb");
    io::stdout().is_terminal() && !is_refused
}

/// A closed pipe means that the reader has what it wanted.
pub fn emit(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
    {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write the answer"),
    }
}

/// Skips all tidying up, which the system does at a fraction of the cost.
pub fn end_now(exit: Exit) -> ! {
    signal_hook::low_level::exit(exit as i32)
}

/// Later lines are marked, so that none that a name or a note adds can pass for a message of its
/// own.
pub fn warn(message: &str) {
    let _ = writeln!(
        io::stderr(),
        "coldstart: {}",
        text::inert(message).replace('\n', "\n  | ")
    );
}
