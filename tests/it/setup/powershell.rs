//! Hooks that PowerShell runs, and agents that write for it.

use super::*;
use crate::shop::BILLING;

const HOOK_FILES: [(&str, &str, &str); 3] = [
    ("claude", CLAUDE_SETTINGS, "UserPromptSubmit"),
    ("gemini", ".gemini/settings.json", "BeforeAgent"),
    (
        "copilot",
        ".github/hooks/coldstart.json",
        "UserPromptSubmit",
    ),
];

#[track_caller]
fn pwsh(world: &World, script: &str, input: &str) -> Output {
    let mut shell = world.command("pwsh");
    shell.args(["-NoProfile", "-NonInteractive", "-Command", script]);
    shell
        .env("POWERSHELL_TELEMETRY_OPTOUT", "1")
        .env("POWERSHELL_UPDATECHECK", "Off");
    shell.env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
    Output::of(&mut shell, input)
}

fn told(reply: &Output) -> String {
    let text = &reply.json()["hookSpecificOutput"]["additionalContext"];
    text.as_str().unwrap().to_owned()
}

#[test]
#[ignore = "it needs pwsh"]
fn one_command_serves_powershell_and_a_unix_shell() {
    let world = wired_shop(INIT_SIX);
    for (client, file, event) in HOOK_FILES {
        let entry = &json_in(&world, file)["hooks"][event][0];
        let command = entry["hooks"][0]["command"]
            .as_str()
            .or(entry["command"].as_str())
            .unwrap();
        let asking = |shell: &str| {
            let session = format!("{client}{shell}");
            payload(&world, client, event, &session, json!({"prompt": QUESTION})).to_string()
        };
        assert!(told(&pwsh(&world, command, &asking("pwsh")).ok()).contains(NOTE));
        assert_silent(pwsh(&world, &format!("$env:PATH = ''; {command}"), ""));
        if cfg!(unix) {
            let reply = Output::of(world.command("sh").args(["-c", command]), asking("sh"));
            assert!(told(&reply.ok()).contains(NOTE));
        }
    }
}

#[test]
#[ignore = "it needs pwsh"]
fn a_request_shows_a_call_that_powershell_runs() {
    let world = wired_shop("init --client claude");
    let run = |command: &str| {
        fire(
            &world,
            "claude",
            &used(&world, "s", "PowerShell", json!({"command": command})),
        )
    };
    run(r"gc src\billing.py").has(NOTE);

    let request = world.run("capture --session s").stdout;
    let opening = request.lines().find(|it| it.ends_with("@'")).unwrap();
    let closing = request.lines().find(|it| it.starts_with("'@")).unwrap();
    let body = "Sag’s \"für\" $5; it's 示例.";
    pwsh(
        &world,
        &format!("{opening}\nrule: Words\napplies to: .\n{body}\n{closing}"),
        "",
    )
    .ok();
    world.run("kb search Words").has(body);

    world.put(single("It’s in cents; '$(exit 1)'."));
    world.replace(BILLING, "100", "1000");
    run(&format!("Set-Content {BILLING} $text"));
    let request = told(&run("git diff"));
    let call = request
        .lines()
        .find(|it| it.ends_with("| coldstart kb write -"));
    pwsh(&world, call.expect(&request), "").ok();
    world.run("kb check").ok();
}

#[test]
fn json_that_has_lost_its_quotes_is_explained() {
    let output = shop().run("kb write [{type:lesson,title:a}]").exits(1);
    assert!(output.to_string().contains("PowerShell drops"), "{output}");
}

#[test]
fn the_releases_hook_entries_are_upgraded_in_place_or_removed() {
    let command = r#"PATH="$PATH:$HOME/.cargo/bin:$HOME/.local/bin:/opt/homebrew/bin:/usr/local/bin:$HOME/.coldstart/bin" coldstart hook claude 2>/dev/null || true"#;
    let matcher = "Bash|Read|Edit|MultiEdit|Write|NotebookEdit|Grep|Glob|mcp__coldstart__.*";
    let group = json!({"matcher": matcher, "hooks": [{"command": command, "timeout": 99}]});
    let released = json!({"hooks": {"PostToolUse": [group]}}).to_string();
    let world = World::with(&[(CLAUDE_SETTINGS, &released)]);
    world.run("unwire").ok();
    assert!(!world.path(CLAUDE_SETTINGS).exists());

    world.write(CLAUDE_SETTINGS, &released);
    world.run("init --client claude").ok();
    let mut expected = json_in(&world, CLAUDE_PERSONAL)["hooks"]["PostToolUse"].take();
    let groups = json_in(&world, CLAUDE_SETTINGS)["hooks"]["PostToolUse"].take();
    expected[0]["hooks"] = json!([{"command": expected[0]["hooks"][0]["command"], "timeout": 99}]);
    assert_eq!(groups, expected);

    // A teammate's personal file may still have the earlier command, and then both run.
    world.write(CLAUDE_PERSONAL, &released);
    world
        .pipe("kb write -", "rule: No tox\napplies to: .\nNever run it.")
        .ok();
    fire(&world, "claude", &start(&world, "claude", "s")).has("Never run it.");
    assert_silent(fire(&world, "claude", &start(&world, "claude", "s")));
}
