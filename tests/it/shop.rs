//! The small project that most tests work on, with one note of each type about it.

use serde_json::{Value, json};

use crate::world::{Output, World, column};

pub const BILLING: &str = "src/billing.py";
pub const ORDERS: &str = "src/orders.py";
pub const CHARGE: &str = "def charge_card(amount):\n    return amount * 100\n";
pub const REFUND: &str = "def refund_card(amount):\n    return -amount\n";

pub const PRIVATE_STORE: &str = ".git/coldstart/notebook";
pub const SHARED_STORE: &str = ".coldstart/notebook";

pub const BILLING_ID: &str = "src-billing-py-004a1f78";
pub const FLOW_ID: &str = "how-an-order-is-paid";
pub const TRAP_ID: &str = "refunds-are-negative";
pub const ABSENCE_ID: &str = "no-retries-anywhere";

pub fn shop() -> World {
    let world = World::new();
    world.write(BILLING, format!("{CHARGE}\n\n{REFUND}"));
    world.write(
        ORDERS,
        "from billing import charge_card\n\n\n\
         class Order:\n    def place(self, cart):\n        return charge_card(sum(cart))\n",
    );
    world.commit();
    world
}

/// The shop with its notebook shared through git.
pub fn shared_shop() -> World {
    let world = shop();
    world.run("kb init --commit-notebook").ok();
    world.commit();
    world
}

pub fn single(summary: &str) -> Value {
    json!({
        "type": "file-single",
        "path": BILLING,
        "summary": summary,
        "identityAliases": ["card payments"],
        "anchors": [{"path": BILLING, "symbols": ["charge_card"]}],
    })
}

pub fn hub() -> Value {
    json!({"type": "file-hub", "path": BILLING, "identityAliases": ["card payments"], "facets": [
        {"symbol": "charge_card", "detail": "Multiplies by 100."},
        {"symbol": "refund_card", "detail": "Flips the sign."}]})
}

/// A hub with one facet.
pub fn facet_on(path: &str, symbol: &str, detail: &str) -> Value {
    json!({"type": "file-hub", "path": path, "facets": [{"symbol": symbol, "detail": detail}]})
}

pub fn flow() -> Value {
    json!({
        "type": "flow",
        "title": "How an order is paid",
        "summary": "The cart total is charged in cents.",
        "identityAliases": ["checkout"],
        "verified": [ORDERS, BILLING],
        "steps": [
            {"path": ORDERS, "symbols": ["Order.place"], "role": "sums the cart"},
            {"path": BILLING, "symbols": ["charge_card"], "role": "charges it"},
        ],
    })
}

/// A flow with no steps.
pub fn topic(title: &str, summary: &str) -> Value {
    json!({"type": "flow", "title": title, "summary": summary})
}

pub fn trap() -> Value {
    json!({
        "type": "lesson",
        "kind": "trap",
        "title": "Refunds are negative",
        "body": "Callers must not negate again.",
        "anchors": [{"path": BILLING, "symbols": ["refund_card"]}],
    })
}

pub fn rule(title: &str, places: &[&str]) -> Value {
    let body = format!("{title}, always.");
    json!({"type": "lesson", "kind": "rule", "title": title, "body": body, "appliesTo": places})
}

pub fn absence() -> Value {
    json!({
        "type": "lesson",
        "kind": "absence",
        "title": "No retries anywhere",
        "body": "A failure is final.",
        "scope": {"terms": ["retry_policy"]},
    })
}

pub fn retraction(id: &str) -> Value {
    json!({"op": "retract", "id": id, "target": {"kind": "note"}})
}

pub fn log_of(id: &str) -> String {
    format!("{PRIVATE_STORE}/.raw/{id}.jsonl")
}

pub fn shared_log_of(id: &str) -> String {
    format!("{SHARED_STORE}/.raw/{id}.jsonl")
}

impl World {
    pub fn try_put(&self, spec: Value, flags: &str) -> Output {
        self.pipe(&format!("kb write - {flags}"), spec.to_string())
    }

    #[track_caller]
    pub fn put(&self, spec: Value) -> Output {
        self.try_put(spec, "").ok()
    }

    #[track_caller]
    pub fn note(&self, id: &str) -> Value {
        self.run(&format!("kb show {id} --json")).ok().json()
    }

    /// The state of each claim of a note.
    #[track_caller]
    pub fn states(&self, id: &str) -> Vec<String> {
        column(&self.note(id)["claims"], "state")
    }

    /// The ids of the active notes, sorted.
    #[track_caller]
    pub fn ids(&self) -> Vec<String> {
        let mut ids = column(
            &self.run("kb list --limit 10000 --json").ok().json()["notes"],
            "id",
        );
        ids.sort();
        ids
    }

    /// The label of the first claim on a file.
    #[track_caller]
    pub fn label_on(&self, path: &str) -> String {
        let listed = self.run(&format!("kb status --paths {path}")).ok().stdout;
        listed[listed.find('[').unwrap()..]
            .lines()
            .next()
            .unwrap()
            .to_owned()
    }

    /// Sends the `kb write` that a page suggests, with `word` for each of its placeholders.
    #[track_caller]
    pub fn send_suggested(&self, page: &str, word: &str) -> Output {
        let (_, rest) = page.split_once("\ncoldstart kb write '").expect(page);
        let (specs, _) = rest.split_once('\'').unwrap();
        self.pipe("kb write -", specs.replace('…', word))
    }

    /// The details of one of lint's checks.
    #[track_caller]
    pub fn lint(&self, check: &str) -> Vec<String> {
        let mut findings = self.run("kb lint --json").ok().json()["findings"].take();
        findings
            .as_array_mut()
            .unwrap()
            .retain(|finding| finding["check"] == check);
        column(&findings, "detail")
    }
}
