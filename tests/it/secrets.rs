//! No page shows a secret, whichever part of its file the page quotes.

use serde_json::json;

use crate::world::World;

/// Built at run time, so that scanners do not report this file.
fn made_up() -> String {
    ["Zq1x8Kp2", "Lm9Vw4Rt7Yb3N"].concat()
}

#[test]
fn a_value_on_the_line_after_its_name_is_masked_on_every_page() {
    let world = World::new();
    let value = made_up();
    let source = format!(
        "def dial(it):\r\n    return it\r\n\r\n\r\n\
         def connect(api_key=\"{value}\"):\r\n    password = (\r\n        \"{value}\"); \
            dial(password)\r\n"
    );
    world.write("db.py", &source);
    world.put(json!({"type": "file-single", "path": "db.py", "summary": "Connects."}));
    world.write(
        "db.py",
        source.replace("dial(password)", "dial(password, 1)"),
    );
    let id = &world.ids()[0];
    let pages = [
        "find dial",
        "gs db.py",
        "gs db.py --symbol connect",
        "trace dial",
        "trace connect dial",
        &format!("kb diff {id}"),
    ];
    for page in pages {
        world.run(page).ok().lacks(&value[4..12]);
        world
            .run(&format!("{page} --json"))
            .ok()
            .has("[redacted]")
            .lacks(&value[4..12]);
    }
}

#[test]
fn a_dry_run_masks_the_settings_around_ours() {
    let world = World::new();
    let servers = json!({"mcpServers": {"db": {"env": {"DB_PASSWORD": made_up()}}}});
    world.write(".mcp.json", servers.to_string());
    let init = "init --client claude --experience mcp";
    world
        .run(&format!("{init} --dry-run"))
        .ok()
        .has("DB_PASSWORD")
        .lacks(&made_up());
    world.run(init).ok();
    world
        .run("unwire --dry-run")
        .ok()
        .has("DB_PASSWORD")
        .lacks(&made_up());
}

#[cfg(unix)]
#[test]
fn copies_and_caches_are_their_owners_alone() {
    use std::os::unix::fs::PermissionsExt;

    let world = World::new();
    world.write(
        "local.py",
        format!("def vault_door():\n    return '{}'\n", made_up()),
    );
    let old_server = json!({"command": "npx", "args": ["-y", "@cstart/coldstart"]});
    world.write(
        ".mcp.json",
        json!({"mcpServers": {"coldstart": old_server, "db": {"key": made_up()}}}).to_string(),
    );
    world.run("find vault_door").ok();
    world.run("init --client claude --experience mcp").ok();
    world.put(json!({"type": "file-single", "path": "local.py", "summary": "Local."}));
    world.append("local.py", "x = 1\n");
    for command in ["kb view --no-open", "graph --no-open"] {
        world.run(command).ok();
    }
    world.run("stop").ok();
    let mut copies = 0;
    for place in [world.at(".coldstart"), world.home()] {
        for file in [made_up(), "vault_door".to_owned()]
            .iter()
            .flat_map(|text| place.files_holding(text))
        {
            let mode = place.path(&file).metadata().unwrap().permissions().mode();
            // A log names symbols, and is no copy.
            assert!(
                mode & 0o077 == 0 || file.ends_with(".jsonl"),
                "{file} has mode {mode:o}"
            );
            copies += 1;
        }
    }
    assert!(copies >= 6, "{copies}");
}
