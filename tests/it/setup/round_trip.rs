//! For generated JSONC, TOML and Markdown files, `init` and then `unwire` is the identity.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;

use super::*;

/// The choices for each member of the top object. `~` stands for one indentation.
const MEMBERS: [&[&str]; 5] = [
    &[
        r#""id": 12345678901234567890123"#,
        r#""id" : 1.50e3"#,
        r#"/* why */ "name": "K\u00f6ln // é""#,
    ],
    &[
        r#""hooks": {}"#,
        "\"hooks\": {\n~~// None yet.\n~~\"Stop\": []\n~}",
        r#""hooks": {"Stop": [{"hooks": [{"command": "coldstart hook claude"}]}], "stop": [{"command": "x"},]}"#,
    ],
    &[
        r#""permissions": {"allow": []}"#,
        "\"permissions\": {\n~~\"allow\": [\n~~~\"Bash(coldstart gs:*)\"\n~~]\n~}",
    ],
    &[
        r#""mcpServers": { }"#,
        "// Servers.\n~\"mcpServers\": {\"z\": {\"command\": \"z\"}}",
    ],
    &[r#""version": 1"#],
];
const TOML_PARTS: &[&str] = &[
    "# Mine.",
    "model='m'   # odd",
    "notes = \"\"\"\n[mcp_servers.coldstart]\n\n\n\"\"\"",
    "",
    "[mcp_servers.z]\n~command = \"z\"",
    "[[hooks.Stop]]\nlimit = 0x10",
    "# The end.",
];
const MARKDOWN_LINES: &[&str] = &[
    "# AGENTS.md",
    "",
    "",
    "Be brief.  ",
    "~- é",
    "```\n<!-- coldstart:start -->\n```",
    "<!-- coldstart:end -->",
];

/// Saves a text with some indentation, line ending, tail and byte-order mark.
fn saved(text: impl Strategy<Value = String>) -> impl Strategy<Value = Option<String>> {
    let indent = select(&["  ", "    ", "\t"][..]);
    let newline = select(&["\n", "\r\n"][..]);
    let form = (
        select(&["", "\u{feff}"][..]),
        indent,
        newline,
        select(&["", "\n", "\n\n"][..]),
    );
    let file = (text, form).prop_map(|(text, (bom, indent, newline, tail))| {
        format!("{bom}{text}{tail}")
            .replace('~', indent)
            .replace('\n', newline)
    });
    prop::option::weighted(0.9, file)
}

fn jsonc() -> impl Strategy<Value = Option<String>> {
    let members = MEMBERS
        .map(|choices| prop::option::of(select(choices)))
        .to_vec()
        .prop_shuffle();
    saved(
        (members, select(&["", ",", " // Last."][..])).prop_map(|(members, last)| {
            let members: Vec<&str> = members.into_iter().flatten().collect();
            if members.is_empty() {
                "{}".to_owned()
            } else {
                format!("{{\n~{}{last}\n}}", members.join(",\n~"))
            }
        }),
    )
}

fn toml() -> impl Strategy<Value = Option<String>> {
    saved(subsequence(TOML_PARTS, 0..=TOML_PARTS.len()).prop_map(|parts| parts.join("\n")))
}

fn markdown() -> impl Strategy<Value = Option<String>> {
    saved(prop::collection::vec(select(MARKDOWN_LINES), 0..6).prop_map(|lines| lines.join("\n")))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 100,
        ..ProptestConfig::default()
    })]

    #[test]
    fn init_then_unwire_is_the_identity(json in prop::array::uniform8(jsonc()), toml in toml(),
        guide in markdown(), has_guide_files: bool) {
        let world = World::new();
        let paths = [CLAUDE_SETTINGS, CLAUDE_PERSONAL, CODEX_HOOKS, CURSOR_HOOKS, ".mcp.json",
            ".cursor/mcp.json", ".gemini/settings.json", ".github/hooks/coldstart.json"];
        save(&world, paths.into_iter().zip(json).chain([(CODEX_CONFIG, toml), ("AGENTS.md", guide)]));
        let before = world.snapshot();
        let mut init = "init --client codex,gemini,copilot,opencode,other --experience mcp";
        world.run(init).ok().lacks("skipped");
        if has_guide_files {
            init = INIT_SIX;
            world.run(init).ok().lacks("skipped");
        }
        world.run(init).ok().has("No client file needed a change.");
        world.run("unwire").ok();
        prop_assert_eq!(world.snapshot(), before);
    }

    #[test]
    fn the_same_holds_for_the_home_folder(json in prop::array::uniform8(jsonc()), toml in toml()) {
        let world = World::new();
        let home = world.home();
        let paths = [CLAUDE_SETTINGS, ".claude.json", CODEX_HOOKS, CURSOR_HOOKS, ".cursor/mcp.json",
            ".gemini/settings.json", ".copilot/hooks/coldstart.json", ".copilot/mcp-config.json"];
        save(&home, paths.into_iter().zip(json).chain([(CODEX_CONFIG, toml)]));
        let before = (home.snapshot(), world.snapshot());
        let init = format!("{INIT_SIX} --global");
        world.run(&init).ok().lacks("skipped");
        home.run(&init).ok().has("No client file needed a change.");
        world.run("unwire --global").ok();
        prop_assert_eq!((home.snapshot(), world.snapshot()), before);
    }
}

fn save<'a>(folder: &World, files: impl Iterator<Item = (&'a str, Option<String>)>) {
    for (path, text) in files {
        if let Some(text) = text {
            folder.write(path, text);
        }
    }
}
