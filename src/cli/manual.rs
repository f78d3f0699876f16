//! Shell completions and the man page, made from the definitions of the commands.

use anyhow::Result;
use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::Roff;

use super::args::Cli;
use super::output;
use crate::answers::Exit;

pub fn completions(shell: Shell) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "coldstart", &mut script);
    output::emit(&String::from_utf8(script)?)?;
    Ok(Exit::Success)
}

/// One page, with a section for each command.
pub fn man() -> Result<Exit> {
    let mut top = Cli::command().disable_help_subcommand(true);
    top.build();
    let man = Man::new(top.clone()).source(concat!("coldstart ", env!("CARGO_PKG_VERSION")));
    let mut page = Vec::new();
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_options_section(&mut page)?;
    let mut commands = Roff::new();
    describe_commands(&mut top, commands.control("SH", ["COMMANDS"]));
    commands.to_writer(&mut page)?;
    output::emit(&String::from_utf8(page)?)?;
    Ok(Exit::Success)
}

fn describe_commands(parent: &mut Command, page: &mut Roff) {
    for command in parent
        .get_subcommands_mut()
        .filter(|command| !command.is_hide_set())
    {
        page.control("SS", [command.get_bin_name().unwrap_or_default()])
            .control("nf", []);
        for line in command.render_help().to_string().lines() {
            page.text([line.into()]);
        }
        describe_commands(command, page.control("fi", []));
    }
}
