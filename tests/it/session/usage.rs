//! What `kb status` tells an owner about the use that the notebook gets.

use super::agent::{Agent, Client, assert_has, assert_lacks};
use crate::shop::{BILLING, BILLING_ID, ORDERS, absence, single};

#[test]
fn status_counts_coverage_recalls_and_searches_and_keeps_no_prompt() {
    let agent = Agent::new(Client::Claude);
    let world = &agent.world;
    world.append(ORDERS, "# Busy.\n");
    world.commit();
    world.put(single("Converts to cents."));
    world.put(absence());
    assert_has(
        &agent.prompt("fix src/billing.py for the quokka"),
        "Converts to cents.",
    );
    assert_eq!(agent.read(BILLING), "");
    assert_has(
        &agent.in_session("second").read(BILLING),
        "Converts to cents.",
    );
    let token = format!("ghp_{}", "a1B2".repeat(9));
    for words in ["cents", "zebra", "zebra", &token] {
        world.run(&format!("kb search {words}")).ok();
    }
    world.replace(BILLING, "100", "7");
    world.run("kb status").ok().prints(&[
        "2 notes (1 file, 0 flow, 1 lesson), private",
        "1 stale: `coldstart kb check` lists them",
        "Coverage: a note is on 1 of the 6 files of source changed most. Without one:",
        "  src/orders.py (2 commits)",
        "  src/a.py (1 commit)",
        "  src/b.py (1 commit)",
        "  src/c.py (1 commit)",
        "  src/d.py (1 commit)",
        "Recalled in 30 days: 2 times (1 with a prompt, 1 with a file, 0 at a start, 0 with a failure); \
        1 note not at all. Most often:",
        &format!("  {BILLING_ID} (2 times)"),
        "Searches in 30 days: 4, of which 3 found nothing:",
        "  zebra (2 times)",
        "  ghp_[redacted] (1 time)",
    ]);
    assert_lacks(
        &world.read(".git/coldstart/notebook/.local/usage.jsonl"),
        "quokka",
    );
}
