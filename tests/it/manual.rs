//! The command reference, the man page and the completions all follow the commands.

use std::path::Path;

use crate::commands::commands;
use crate::world::{Output, World};

#[test]
fn the_command_reference_is_what_the_help_says() {
    let world = World::new();
    let mut reference =
        "# Commands\n\nThis page is each command's `--help`. `UPDATE_DOCS=1 cargo test` writes it \
        again.\nEvery command also takes `--root` and `--cache-dir`.\n"
            .to_owned();
    for command in commands(&world, "") {
        let help = world.run(&format!("{command} -h")).ok().stdout;
        let is_everywhere = |line: &&str| {
            ["--root <", "--cache-dir <", "-h, --help"]
                .iter()
                .any(|it| line.trim().starts_with(it))
        };
        let lines: Vec<&str> = help
            .lines()
            .filter(|line| command.is_empty() || !is_everywhere(line))
            .map(str::trim_end)
            .collect();
        let own = lines.join("\n").replace("Options:\n\n", "");
        reference += &format!(
            "\n## {}\n\n```text\n{own}\n```\n",
            format!("coldstart {command}").trim()
        );
    }
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/commands.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&file, &reference).unwrap();
    }
    assert!(
        std::fs::read_to_string(file).unwrap() == reference,
        "run `UPDATE_DOCS=1 cargo test` to update docs/commands.md"
    );
}

#[test]
fn the_man_page_has_every_command_that_the_help_lists() {
    let world = World::new();
    let page = world.run("man").ok().stdout.replace("\\-", "-");
    let sections: Vec<&str> = page
        .lines()
        .filter_map(|line| line.strip_prefix(".SS \"coldstart ")?.strip_suffix('"'))
        .collect();
    assert_eq!(sections, commands(&world, "")[1..]);
    assert!(page.contains("--no-open"));
}

#[test]
fn bash_completes_commands_and_flags() {
    let world = World::new();
    let complete = |words: &str| {
        let script = format!(
            "eval \"$(coldstart completions bash)\"; COMP_WORDS=(coldstart {words}); \
             COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _coldstart coldstart ${{COMP_WORDS[COMP_CWORD]}} ${{COMP_WORDS[COMP_CWORD - 1]}}; \
            echo ${{COMPREPLY[*]}}"
        );
        Output::of(world.command("bash").args(["-c", &script]), "").ok()
    };
    complete("kb vi").prints(&["view"]);
    complete("trace --d").prints(&["--diff --depth"]);
    for shell in ["zsh", "fish", "powershell", "elvish"] {
        world
            .run(&format!("completions {shell}"))
            .ok()
            .has("no-open");
    }
}
