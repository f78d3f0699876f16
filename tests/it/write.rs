//! `kb write`: what is accepted, what is refused, and what is held as a duplicate.

use serde_json::{Value, json};

use crate::shop::*;
use crate::world::column;

#[test]
fn a_record_has_the_format_of_the_npm_tool() {
    let world = shop();
    world.write("../spec.json", single("Cents.").to_string());
    world
        .run("kb write ../spec.json")
        .ok()
        .prints(&["kb write: put → src-billing-py-004a1f78"]);
    let record: Value = serde_json::from_str(&world.read(&log_of(BILLING_ID))).unwrap();
    let head = &world.git(&["rev-parse", "HEAD"])[..12];
    let expected = json!({
        "v": 1,
        "id": BILLING_ID,
        "type": "file",
        "op": "put",
        "character": "single",
        "head": head,
    });
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&record[field], value, "{field}");
    }
    assert_eq!(record["anchors"][0]["hash"], "sha256:77b23296b545");
    assert_eq!(
        record["ts"]
            .as_str()
            .unwrap()
            .replace(char::is_numeric, "0"),
        "0000-00-00T00:00:00.000Z"
    );
}

#[test]
fn every_example_in_the_guide_is_accepted() {
    let world = shop();
    world.write(
        "src/cart.py",
        "class Cart:\n    def total(self):\n        return 1\n",
    );
    world.write(
        "src/app.py",
        "class App:\n    def run(self):\n        return 1\n",
    );
    let guide = world.run("kb write").ok().stdout;
    let example = |(at, _)| {
        serde_json::Deserializer::from_str(&guide[at..])
            .into_iter()
            .next()
            .unwrap()
            .unwrap()
    };
    let examples: Vec<Value> = guide.match_indices("\n{").map(example).collect();
    assert!(examples.len() >= 5, "{guide}");
    world.put(examples.into()).lacks("warning");
}

#[test]
fn every_kind_of_lesson_is_kept() {
    let world = shop();
    for kind in ["trap", "rule", "rationale", "bug-cause"] {
        let mut spec = trap();
        spec["id"] = json!(kind);
        spec["kind"] = json!(kind);
        world.put(spec);
        assert_eq!(world.note(kind)["kind"], kind);
        assert_eq!(world.states(kind), ["fresh"]);
    }
}

#[test]
fn a_dry_run_writes_nothing() {
    let world = shop();
    let before = world.snapshot();
    world
        .try_put(single("Cents."), "--dry-run")
        .ok()
        .prints(&["kb write (dry run): put → src-billing-py-004a1f78"]);
    world.try_put(json!([flow(), flow()]), "--dry-run").exits(3);
    assert_eq!(world.snapshot(), before);
}

#[test]
fn good_notes_of_a_batch_land_and_the_exit_code_tells_of_the_rest() {
    let world = shop();
    world.put(flow());
    let batch =
        json!([{"type": "flow", "titel": "Exports"}, single("Cents."), flow(), {"type": "poem"}]);
    let answer = world.try_put(batch, "--json").exits(1).json();
    assert_eq!(
        column(&answer["results"], "status"),
        ["error", "written", "candidates", "error"]
    );
    assert_eq!(
        column(&answer["results"][0]["problems"], "field"),
        ["titel"]
    );
    world.try_put(json!([flow(), absence()]), "").exits(3);
    assert_eq!(world.ids(), [FLOW_ID, ABSENCE_ID, BILLING_ID]);
}

#[test]
fn input_that_is_no_note_is_rejected() {
    let world = shop();
    for input in ["", "[]", "{}", "7", "[null]", r#"{"type": "flow""#] {
        world.pipe("kb write -", input).exits(1);
    }
    world
        .run("kb write nowhere.json")
        .exits(1)
        .complains("nowhere.json");
}

#[test]
fn a_misspelt_field_is_rejected_with_the_right_spelling() {
    let world = shop();
    for (spec, right, wrong) in [
        (single("Cents."), "summary", "sumary"),
        (single("Cents."), "identityAliases", "identity_aliases"),
        (single("Cents."), "symbols", "symbol"),
        (hub(), "detail", "details"),
        (flow(), "role", "rol"),
        (flow(), "verified", "verifed"),
        (absence(), "terms", "term"),
    ] {
        let misspelt = spec
            .to_string()
            .replace(&format!("\"{right}\""), &format!("\"{wrong}\""));
        world
            .pipe("kb write -", misspelt)
            .exits(1)
            .has(&format!("did you mean `{right}`?"));
    }
    assert!(world.files_holding("\"ts\"").is_empty());
}

#[test]
fn an_unknown_field_symbol_or_file_is_never_a_silent_success() {
    let world = shop();
    let mut spec = single("Cents.");
    spec["ticket"] = json!("PAY-1");
    world
        .put(spec)
        .has("warning: `ticket` is not a known field");
    world
        .put(json!({"type": "file-single", "path": "src/gone.py", "summary": "Gone."}))
        .has("src/gone.py does not exist");
    let invented = json!({
        "type": "file-hub",
        "path": ORDERS,
        "facets": [{"symbol": "plaec", "detail": "Places."}],
    });
    world
        .put(invented)
        .has("src/orders.py has no symbol `plaec`; did you mean `place`?");
    world
        .run("kb lookup src/orders.py plaec")
        .has("[anchor missing: src/orders.py]")
        .lacks("[fresh]");
}

#[test]
fn paths_are_normalised_and_confined_to_the_repository() {
    let world = shop();
    let spec = |path: &str| json!({"type": "file-single", "path": path, "summary": "Cents."});
    for path in [
        "./src/billing.py",
        "src//../src/billing.py",
        "src\\billing.py",
        world.path(BILLING).to_str().unwrap(),
    ] {
        world.put(spec(path)).has(BILLING_ID);
    }
    world.at("src").put(spec("billing.py")).has(BILLING_ID);
    world.write("../outside.py", CHARGE);
    world.write(".env", "A=b\n");
    for path in [
        "../outside.py",
        world.path("../outside.py").to_str().unwrap(),
        ".env",
        ".git/config",
    ] {
        world.try_put(spec(path), "").exits(1).has("`path`");
    }
    assert_eq!(world.ids(), [BILLING_ID]);
    assert!(!world.path("src/.coldstart").exists());
}

#[test]
fn the_gate_holds_a_paraphrase_until_the_writer_decides() {
    let world = shop();
    world.put(flow());
    let mut again = flow();
    again["title"] = json!("Paying for orders");
    again["summary"] = json!("Cents are charged for the whole cart.");
    world
        .try_put(again.clone(), "")
        .exits(3)
        .has(FLOW_ID)
        .has("--into")
        .has("--new");
    assert_eq!(world.ids(), [FLOW_ID]);
    world
        .try_put(again.clone(), &format!("--into {FLOW_ID}"))
        .ok();
    assert_eq!(world.note(FLOW_ID)["summary"], again["summary"]);
    world.try_put(again, "--new").ok();
    assert_eq!(world.ids(), [FLOW_ID, "paying-for-orders"]);
}

#[test]
fn the_gate_lets_unrelated_notes_through() {
    let world = shop();
    let mut same_code = flow();
    same_code["title"] = json!("Audit trail");
    same_code["summary"] = json!("Nothing records who approved a purchase.");
    same_code["identityAliases"] = json!(["compliance"]);
    (same_code["steps"][0]["role"], same_code["steps"][1]["role"]) =
        (json!("drops the user"), json!("logs nothing"));
    world.put(topic("Card charging", "Converts every amount to cents."));
    world.put(json!([
        topic("Nightly export", "Writes every table to disk."),
        flow(),
        trap(),
        absence(),
        same_code
    ]));
}

#[test]
fn into_cannot_swallow_a_batch() {
    let world = shop();
    world.put(flow());
    world
        .try_put(
            json!([topic("A", "One."), topic("B", "Two.")]),
            &format!("--into {FLOW_ID}"),
        )
        .exits(1);
    assert_eq!(world.note(FLOW_ID)["edits"], 1);
}

#[test]
fn a_facet_is_replaced_only_on_purpose() {
    let world = shop();
    world.put(hub());
    let spec = json!({
        "type": "file-hub",
        "path": BILLING,
        "facets": [{"symbol": "charge_card", "detail": "Scales."}],
    });
    world
        .try_put(spec.clone(), "--new")
        .exits(3)
        .has("Multiplies by 100.");
    world.try_put(spec, "--force").ok();
    assert_eq!(
        column(&world.note(BILLING_ID)["facets"], "detail"),
        ["Scales.", "Flips the sign."]
    );
}

#[test]
fn secrets_are_refused_and_never_repeated() {
    let world = shop();
    // Made up, and assembled here so that no scanner takes this file for a leak.
    let secrets = [
        format!("ghp_{}", "aB3dE6gH9".repeat(4)),
        format!("AKIA{}", "Q7ZP4XN2".repeat(2)),
        format!("-----BEGIN RSA {} KEY-----", "PRIVATE"),
        format!("postgres://shop:{}@db.invalid/shop", "x9Kq2mZt"),
    ];
    for secret in &secrets {
        for field in ["/title", "/summary", "/identityAliases/0", "/steps/1/role"] {
            let mut spec = flow();
            *spec.pointer_mut(field).unwrap() = json!(format!("Uses {secret} today"));
            world
                .try_put(spec, "")
                .exits(1)
                .has("looks like")
                .lacks(secret);
        }
        assert!(world.at("..").files_holding(secret).is_empty());
    }
}

#[test]
fn hashes_and_variable_names_are_not_secrets() {
    let world = shop();
    for text in [
        "Fixed in 3406d096972a324c19ffb7e730e8019a4cee38bc.",
        "The id is 123e4567-e89b-12d3-a456-426614174000.",
        "Reads AWS_SECRET_ACCESS_KEY, and password = settings.DB_PASSWORD.",
        "Connects to postgres://shop:${DB_PASSWORD}@db.invalid/shop.",
    ] {
        world.put(single(text));
    }
}

#[test]
fn a_correction_wins_over_a_record_from_a_fast_clock() {
    let world = shop();
    world.put(single("Wrong."));
    world.replace(&log_of(BILLING_ID), r#""ts":"2"#, r#""ts":"3"#);
    world.put(single("Right."));
    assert_eq!(world.note(BILLING_ID)["summary"], "Right.");
}

#[test]
fn a_method_has_one_facet_however_it_is_spelt() {
    let world = shop();
    let spec = |symbol, detail| {
        json!({
            "type": "file-hub",
            "path": ORDERS,
            "facets": [{"symbol": symbol, "detail": detail}],
        })
    };
    world.put(spec("Order.place", "Old."));
    world.try_put(spec("place", "New."), "").exits(3);
}

#[test]
fn a_trap_is_no_duplicate_of_a_facet_that_shares_only_its_symbol() {
    let world = shop();
    world.put(hub());
    world.put(trap());
}

#[test]
fn a_note_too_deep_to_read_back_is_refused() {
    let spec = format!(
        r#"{{"type":"flow","title":"Deep","summary":"s","zzzz":{}{}}}"#,
        "[".repeat(130),
        "]".repeat(130)
    );
    shop()
        .pipe("kb write -", &spec)
        .exits(1)
        .has("levels deep at most");
}
