//! The installed hook commands, run by a shell as a client runs them.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use serde_json::json;

use super::*;
use crate::world::BINARY;

fn handlers(world: &World, file: &str) -> Vec<Value> {
    let table = json_in(world, file)["hooks"].take();
    let entries = table
        .as_object()
        .unwrap()
        .values()
        .map(|entries| &entries[0]);
    entries
        .map(|entry| entry.get("hooks").map_or(entry, |group| &group[0]).clone())
        .collect()
}

/// Asks the question through the installed command. `PATH` holds only a shell and the home folder's
/// `bin`.
fn ask_with_bare_path(
    world: &World,
    home: &World,
    (client, file): (&str, &str),
    session: &str,
) -> Output {
    fs::create_dir_all(home.path("bin")).unwrap();
    if !home.path("bin/sh").exists() {
        symlink("/bin/sh", home.path("bin/sh")).unwrap();
    }
    let mut shell = world.command("/bin/sh");
    shell.args(["-c", handlers(world, file)[0]["command"].as_str().unwrap()]);
    shell
        .env("HOME", home.path(""))
        .env("PATH", home.path("bin"));
    Output::of(&mut shell, question(world, client, session).to_string())
}

/// The commands look in these folders too, and a test cannot hide what is there.
fn is_installed_for_everyone() -> bool {
    ["/opt/homebrew/bin/coldstart", "/usr/local/bin/coldstart"]
        .iter()
        .any(|program| Path::new(program).exists())
}

/// Codex withdraws its trust from a hook that changes, so a change here silences every user's
/// hooks.
#[test]
fn the_commands_never_change() {
    let world = shop();
    world.run(INIT_ALL).ok();
    let path = r#"PATH="$PATH:$HOME/.cargo/bin:$HOME/.local/bin:/opt/homebrew/bin:/usr/local/bin:$HOME/.coldstart/bin""#;
    let claude = format!(
        "echo \\' >/dev/null; {} coldstart hook claude 2>/dev/null; exit 0 #' | Out-Null; \
         try {{ coldstart hook claude 2>$null }} catch {{}}; exit 0",
        path.replace('"', "")
    );
    let cursor = "sh -c \"exec 2>/dev/null; coldstart hook cursor || ~/.cargo/bin/coldstart hook \
        cursor || ~/.local/bin/coldstart hook cursor || /opt/homebrew/bin/coldstart hook cursor \
        || /usr/local/bin/coldstart hook cursor || ~/.coldstart/bin/coldstart hook cursor; exit \
        0\"";
    for (file, command) in [(CLAUDE_SETTINGS, claude.as_str()), (CURSOR_HOOKS, cursor)] {
        for handler in handlers(&world, file).iter() {
            assert_eq!(handler["command"], command);
        }
    }
    let codex = |timeout: u32| {
        json!([
            {
                "hooks": [
                    {
                        "type": "command",
                        "command": format!("{path} coldstart hook codex 2>/dev/null || true"),
                        "commandWindows": r#"cmd /d /c "coldstart hook codex 2>nul & exit 0""#,
                        "timeout": timeout,
                    },
                ],
            },
        ])
    };
    let expected = json!({
        "hooks": {
            "SessionStart": codex(10),
            "UserPromptSubmit": codex(10),
            "PostToolUse": codex(10),
            "SubagentStart": codex(10),
            "SubagentStop": codex(10),
            "Stop": codex(10),
            "SessionEnd": codex(3),
        },
    });
    assert_eq!(json_in(&world, CODEX_HOOKS), expected);
}

#[test]
fn they_are_silent_for_a_teammate_with_no_program_or_another_one() {
    if is_installed_for_everyone() {
        return;
    }
    let world = wired_shop(INIT_ALL);
    let home = world.at("../teammate");
    for hook in HOOK_FILES {
        assert_silent(ask_with_bare_path(&world, &home, hook, "s"));
    }

    home.write(
        "bin/coldstart",
        "#!/bin/sh\n: >\"$HOME/ran\"\necho 'unknown command: hook' >&2\nexit 2\n",
    );
    fs::set_permissions(
        home.path("bin/coldstart"),
        fs::Permissions::from_mode(0o755),
    )
    .unwrap();
    for hook in HOOK_FILES {
        assert_silent(ask_with_bare_path(&world, &home, hook, "s"));
    }
    assert!(home.path("ran").exists());
}

#[test]
fn init_makes_the_program_findable_from_a_bare_path() {
    let world = wired_shop(INIT_ALL);
    for hook in HOOK_FILES {
        ask_with_bare_path(&world, &world.home(), hook, hook.0)
            .ok()
            .has(NOTE);
    }
}

#[test]
fn spaces_and_accents_in_folder_names_do_no_harm() {
    let world = wired_shop(&format!("{INIT_ALL} --commit-notebook"));
    let folder = "Jane Doe/é";
    world.commit();
    let clone = world.clone_as(&format!("{folder}/shop"));
    let home = world.at(&format!("../{folder}"));
    fs::create_dir_all(home.path(".cargo/bin")).unwrap();
    symlink(BINARY, home.path(".cargo/bin/coldstart")).unwrap();
    for hook in HOOK_FILES {
        ask_with_bare_path(&clone, &home, hook, hook.0)
            .ok()
            .has(NOTE);
    }
    assert_eq!(clone.git(&["status", "--porcelain"]), "");
}
