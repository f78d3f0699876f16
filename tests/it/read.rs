//! The verbs that read notes: `search`, `lookup`, `show`, `list`, `log` and `status`.

use serde_json::{Value, json};

use crate::shop::*;
use crate::world::{World, column};

fn noted_shop() -> World {
    let world = shop();
    world.put(json!([
        single("Works in cents."),
        flow(),
        trap(),
        absence()
    ]));
    world
}

#[track_caller]
fn hits(world: &World, query: &str) -> Vec<String> {
    column(
        &world.run(&format!("kb search {query} --json")).ok().json()["hits"],
        "id",
    )
}

#[test]
fn search_takes_words_identifiers_paths_numbers_and_any_script() {
    let world = noted_shop();
    for (id, summary) in [
        ("zh", "支付失败时会自动释放库存"),
        ("ru", "Возврат занимает неделю"),
        ("status", "Answers 402."),
    ] {
        world.put(json!({"id": id, "type": "flow", "title": id, "summary": summary}));
    }
    for (query, id) in [
        ("negating", TRAP_ID),
        ("refundCard", TRAP_ID),
        ("Order.place", FLOW_ID),
        (ORDERS, FLOW_ID),
        ("402", "status"),
        ("库存", "zh"),
        ("为什么支付失败了", "zh"),
        ("возврат", "ru"),
    ] {
        assert_eq!(
            hits(&world, query).first().map(String::as_str),
            Some(id),
            "{query}"
        );
    }
    assert!(hits(&world, "zebra 导出").is_empty());
}

#[test]
fn search_says_what_it_left_out() {
    let world = noted_shop();
    let answer = world.run("kb search cents --max 1 --json").ok().json();
    assert_eq!(
        (&answer["query"], &answer["terms"], &answer["omitted"]),
        (&json!("cents"), &json!(["cents"]), &json!(1))
    );
    let hit = &answer["hits"][0];
    assert_eq!(
        [&hit["id"], &hit["type"], &hit["status"], &hit["tier"]],
        [BILLING_ID, "file", "active", "fresh"]
    );
    assert_eq!(
        hit["anchors"],
        json!([
            {
                "path": BILLING,
                "symbols": ["charge_card"],
                "hash": "sha256:77b23296b545",
                "state": "fresh",
            },
        ])
    );
    assert_eq!(
        hits(&world, &format!("cents --seen {BILLING_ID}")),
        [FLOW_ID]
    );
}

#[test]
fn prompts_are_never_logged() {
    let world = noted_shop();
    for flags in ["", "--hook"] {
        world
            .run(&format!("kb search charge_card xylophone {flags}"))
            .ok();
        world
            .run(&format!(
                "kb search please tune my old xylophone until it sounds right {flags}"
            ))
            .ok();
    }
    world.run("kb search xylophone --hook").ok();
    world
        .run("kb status")
        .ok()
        .has("2, of which 1 found nothing");
    assert!(world.at("..").files_holding("xylophone").is_empty());
}

#[test]
fn lookup_labels_everything_it_shows() {
    let world = noted_shop();
    world.at("src").run("kb lookup billing.py").ok().prints(&[
        "src/billing.py (file, id src-billing-py-004a1f78)",
        "  [fresh] Works in cents.",
        "Refunds are negative (trap, id refunds-are-negative)",
        "  [fresh] Callers must not negate again.",
        "How an order is paid (flow, id how-an-order-is-paid)",
        "  [fresh] step 2, src/billing.py charge_card: charges it",
    ]);
    let answer = world.run("kb lookup src/billing.py --json").ok().json();
    assert_eq!(
        answer["fileNote"],
        json!({
            "id": BILLING_ID,
            "character": "single",
            "summary": "Works in cents.",
            "facets": [],
            "features": [],
            "state": "fresh",
        })
    );
    assert_eq!(answer["flows"][0]["steps"][0]["index"], 2);
    assert_eq!(
        column(&answer["lessons"], "gist"),
        ["Callers must not negate again."]
    );
}

#[test]
fn lookup_takes_a_method_with_or_without_its_class() {
    let world = noted_shop();
    for symbol in ["place", "Order.place"] {
        world
            .run(&format!("kb lookup {ORDERS} {symbol}"))
            .ok()
            .has("sums the cart");
    }
    world.run("kb lookup src/orders.py Invoice.place").exits(2);
    world.run("kb lookup src/other.py").exits(2);
}

#[test]
fn lookup_is_capped() {
    let world = shop();
    for number in 0..300 {
        let id = format!("flow-{number}");
        let mut record = flow();
        for (field, value) in [
            ("id", json!(id)),
            ("v", json!(1)),
            ("op", json!("put")),
            ("ts", json!("2025-01-01")),
        ] {
            record[field] = value;
        }
        world.write(&log_of(&id), format!("{record}\n"));
    }
    let page = world
        .run("kb lookup src/orders.py")
        .ok()
        .has("\nLeft out: ")
        .stdout;
    assert!(page.len() < 7000, "{} bytes", page.len());
    let answer = world.run("kb lookup src/orders.py --json").ok().json();
    assert_eq!(
        (column(&answer["flows"], "id").len(), &answer["omitted"]),
        (50, &json!(250))
    );
}

#[test]
fn show_prints_a_note_and_suggests_a_near_id() {
    let world = noted_shop();
    world
        .run(&format!("kb show {FLOW_ID}"))
        .ok()
        .has("\n- [fresh] step 1, src/orders.py Order.place: sums the cart\n");
    world
        .run("kb show how-an-order-is-payed")
        .exits(2)
        .complains(&format!("did you mean {FLOW_ID}?"));
}

#[test]
fn list_filters_and_pages() {
    let world = noted_shop();
    world.put(retraction(TRAP_ID));
    let listed = |flags: &str| {
        column(
            &world.run(&format!("kb list {flags} --json")).ok().json()["notes"],
            "id",
        )
    };
    assert_eq!(listed("--type lesson"), [ABSENCE_ID]);
    assert_eq!(listed("--type lesson --all"), [TRAP_ID, ABSENCE_ID]);
    assert_eq!(
        [listed("--limit 2"), listed("--offset 2")].concat(),
        listed("")
    );
    world.run("kb list --limit 2").has("+1 more: --offset 2");
}

#[test]
fn log_has_every_version() {
    let world = shop();
    world.put(Value::from_iter(["First.", "Second."].map(single)));
    let history = world
        .run(&format!("kb log {BILLING_ID} --json"))
        .ok()
        .json();
    assert_eq!(
        column(&history["records"], "summary"),
        ["First.", "Second."]
    );
}

#[test]
fn status_counts_notes_and_gives_their_states() {
    let world = noted_shop();
    world.replace(BILLING, "100", "7");
    assert_eq!(
        world.run("kb status --json").ok().json(),
        json!({
            "total": 4,
            "byType": {"file": 1, "flow": 1, "lesson": 2},
            "flagged": 2,
            "superseded": 0,
            "warnings": 0,
            "shared": false,
            "private": 0,
            "disputed": 0,
            "changeFiles": 0,
            "toMigrate": 0,
            "mostChanged": {"files": 2, "noted": 2, "unnoted": []},
            "days": 30,
            "recalls": {"withPrompt": 0, "withFile": 0, "atStart": 0, "withFailure": 0,
                "most": [], "neverRecalled": 4, "noisy": []},
            "searches": {"total": 0, "foundNothing": 0, "missed": []},
        })
    );
    let notes = &world
        .run("kb status --paths src/billing.py --json")
        .ok()
        .json()["paths"][0]["notes"];
    assert_eq!(column(notes, "id"), [FLOW_ID, TRAP_ID, BILLING_ID]);
    assert_eq!(column(notes, "state"), ["changed", "intact", "changed"]);
}

#[test]
fn recall_knows_an_identifier_in_a_title() {
    let world = shop();
    world.put(topic("Topic widget_4242 pipeline", "Moves an order."));
    let answer = world
        .run("kb search why widget_4242 fails --hook --json")
        .json();
    assert_eq!(
        column(&answer["hits"], "id"),
        ["topic-widget-4242-pipeline"]
    );
}
