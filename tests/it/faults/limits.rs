//! Each limit on size is where the docs say: the largest input works, and a larger one is cut or
//! refused.

use serde_json::json;

use crate::shop::topic;
use crate::world::World;

scenarios!(
    a_large_file_loses_its_symbols_and_then_its_text,
    an_oversized_spec_or_batch_is_refused,
    a_query_may_be_as_long_as_the_limit,
    a_long_prompt_is_matched_by_its_two_ends,
);

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

#[track_caller]
fn assert_stated(page: &str, limit: &str) {
    let text =
        std::fs::read_to_string(format!("{}/docs/{page}.md", env!("CARGO_MANIFEST_DIR"))).unwrap();
    assert!(
        text.split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .contains(limit),
        "docs/{page}.md lacks {limit:?}"
    );
}

/// Blanks cost the least to index.
fn padded(text: &str, bytes: usize) -> String {
    text.to_owned() + &" ".repeat(bytes - text.len())
}

fn a_large_file_loses_its_symbols_and_then_its_text(world: &World) {
    assert_stated(
        "navigation",
        "| Over 2 MiB, or over 10 seconds to parse | Path and content |",
    );
    assert_stated("navigation", "| Over 8 MiB | Path |");
    for (path, bytes) in [
        ("parsed.py", 2 * MIB),
        ("searched.py", 2 * MIB + 1),
        ("named.py", 8 * MIB + 1),
    ] {
        world.write(path, padded("def beacon():\n    return 1\n", bytes));
    }
    assert_eq!(world.holders("beacon"), ["parsed.py", "searched.py"]);
    assert_eq!(world.holders("named"), ["named.py"]);
    let is_parsed = |path| {
        world
            .run(&format!("gs {path} --view symbols --json"))
            .ok()
            .json()["parsed"]
            == true
    };
    assert_eq!(["parsed.py", "searched.py"].map(is_parsed), [true, false]);
    world.run("find zebra").ok().has("skipped 1 too large");
}

fn an_oversized_spec_or_batch_is_refused(world: &World) {
    assert_stated(
        "notebook",
        "A note may take 256 KiB, and a list 10,000 notes or 32 MiB",
    );
    let spec = |bytes: usize| {
        let frame = topic("Long", "ab").to_string().len();
        topic("Long", &format!("a{}b", " ".repeat(bytes - frame)))
    };
    let refusal = world.try_put(spec(256 * KIB + 1), "").exits(1);
    assert!(refusal.to_string().contains("256 KiB at most"), "{refusal}");
    world
        .try_put(json!(vec![json!({}); 10_001]), "")
        .exits(1)
        .complains("10000 notes at most");
    world
        .pipe("kb write -", padded("{}", 32 * MIB + 1))
        .exits(1)
        .complains("32 MiB");
    world.put(spec(256 * KIB));
    assert_eq!(world.ids(), ["long"]);
}

fn a_query_may_be_as_long_as_the_limit(world: &World) {
    assert_stated(
        "navigation",
        "A query is cut at 400 words and refused above 1 MiB",
    );
    assert_stated("trace", "A name may take 1,000 bytes");
    world.write("app.py", "beacon = 1\n");
    world
        .pipe("find -", padded("beacon", MIB))
        .ok()
        .has("app.py");
    world
        .pipe("find -", padded("beacon", MIB) + "s")
        .exits(1)
        .complains("over 1 MiB");
    let after = |words: usize| {
        (0..words)
            .map(|number| format!("{} ", 1000 + number))
            .collect::<String>()
            + "beacon"
    };
    world.pipe("find -", after(399)).ok().has("app.py");
    world.pipe("find -", after(400)).ok().lacks("app.py");
    world
        .run(&format!("trace {}", "a".repeat(1001)))
        .exits(1)
        .complains("over 1000 bytes");
}

fn a_long_prompt_is_matched_by_its_two_ends(world: &World) {
    assert_stated(
        "capture-and-recall",
        "Of a prompt it reads the first and last 128 KiB",
    );
    world.run("init --client claude --experience cli").ok();
    for name in ["opening", "middle", "closing"] {
        let path = format!("{name}.py");
        world.write(&path, "value = 1\n");
        world.put(json!({
            "type": "file-single",
            "path": path,
            "summary": "Holds a value.",
            "identityAliases": [name],
        }));
    }
    let recall = |session: &str, gap: usize| {
        let prompt =
            ["opening.py", "middle.py", "closing.py"].join(&format!("{}é ", " ".repeat(gap)));
        let payload = json!({
            "hook_event_name": "UserPromptSubmit",
            "session_id": session,
            "cwd": world.path(""),
            "transcript_path": null,
            "prompt": prompt,
        });
        world
            .pipe("hook claude", payload.to_string())
            .ok()
            .has("opening.py")
            .has("closing.py")
    };
    recall("within", 127 * KIB).has("middle.py");
    recall("beyond", 129 * KIB).lacks("middle.py");
}
