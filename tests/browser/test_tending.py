"""The viewer's first screen, and what it lets a person do about a note."""

import json
import re

from playwright.sync_api import expect

from conftest import BINARY

ABSENCE = {
    "type": "lesson",
    "kind": "absence",
    "id": "no-refunds",
    "title": "No chargebacks",
    "body": "Nothing handles them.",
    "scope": {"terms": ["chargeback"]},
}


def choose(page, label):
    """Returns what the choice puts on the clipboard."""
    page.get_by_role("button", name=label).click()
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    return page.evaluate("navigator.clipboard.readText()")


def rule(title, *places):
    return {"type": "lesson", "kind": "rule", "title": title, "body": "So.", "appliesTo": places}


def test_a_changed_note_is_confirmed_by_the_command_beside_its_badge(page, shop):
    page.goto(shop.page("kb", "view") + "#note=paying")
    beside = page.locator(".kicker .badge, .kicker button")
    expect(beside).to_have_text(["changed", "Still true", "Correct it", "Withdraw it"])
    shop.shell(choose(page, "Still true"))
    page.reload()
    expect(beside).to_have_text(["fresh", "Correct it", "Withdraw it"])


def commands_in(prompt):
    return re.findall("`(.*?)`", prompt)


def test_an_absence_that_still_holds_gets_a_narrower_search(page, shop):
    shop.put(ABSENCE)
    shop.write("tools/[it's] new.py", "def chargeback():\n    pass\n")
    page.goto(shop.page("kb", "view") + "#note=no-refunds")
    show, _ = commands_in(choose(page, "Correct it"))
    assert "chargeback" in shop.shell(show)
    shop.shell(choose(page, "Still true"))
    page.reload()
    expect(page.locator(".kicker .badge")).to_have_text("fresh")
    shop.shell(choose(page, "Withdraw it"))
    page.reload()
    expect(page.locator(".kicker > *")).to_have_text(["retracted"])


def test_a_note_that_lost_its_symbol_is_pointed_at_the_new_one(page, shop):
    shop.write("pay/billing.py", "def pay_back(sum, fee):\n    return fee - sum\n")
    page.goto(shop.page("kb", "view") + "#note=refunds-are-negative")
    [repair] = commands_in(choose(page, "Still true"))
    shop.shell(shop.shell(repair).splitlines()[-1].replace("…", "pay_back"))
    page.reload()
    expect(page.locator(".kicker .badge")).to_have_text("fresh")


def test_a_note_that_lost_its_file_is_written_again(page, shop):
    (shop.root / "pay/billing.py").unlink()
    page.goto(shop.page("kb", "view") + "#note=refunds-are-negative")
    show, write, withdraw = commands_in(choose(page, "Still true"))
    assert "Do not negate again" in shop.shell(show)
    shop.shell(f"{write} 'trap: Refunds are negative\nanchor: orders.py\nDo not negate again.'")
    shop.shell(withdraw)
    page.goto(shop.page("kb", "view"))
    page.reload()
    expect(page.locator(".row", has_text="Refunds").get_by_label("fresh")).to_have_count(1)
    expect(page.locator(".row", has_text="Refunds")).to_have_count(1)


def test_a_private_part_can_go_without_the_teams(page, shop):
    shop.kb("init", "--commit-notebook")
    shop.commit()
    shop.kb("write", "--private", json.dumps({"id": "refunds-are-negative", "body": "Mine."}))
    page.goto(shop.page("kb", "view") + "#note=refunds-are-negative")
    page.get_by_role("button", name="Withdraw it").click()
    expect(page.locator("#choice")).to_contain_text("Your whole team")
    shop.shell(choose(page, "Drop my part"))
    page.reload()
    expect(page.locator(".lead")).to_contain_text("Do not negate again")


def test_an_empty_notebook_says_how_to_get_a_note(page, project):
    project.write("a.py", "x = 1\n")
    project.commit()
    project.kb("init")
    page.goto(project.page("kb", "view"))
    expect(page.locator("main")).to_contain_text("A note is something that the code does not show")
    expect(page.locator("body")).not_to_contain_text("No note fits")
    [command] = commands_in(page.locator(".copyable code").nth(1).inner_text())
    assert "kb write" in project.shell(command)


def test_the_first_screen_has_what_needs_a_person_and_the_rules_by_place(page, shop):
    facet = {"symbol": "charge", "detail": "Multiplies by 1000."}
    shop.put({"type": "file-hub", "path": "pay/billing.py", "facets": [facet]})
    shop.write(
        "pay/billing.py",
        "def charge(a):\n    return a\n\ndef refund(amount):\n    return -amount\n",
    )
    shop.put(rule("No floats", "pay/"), rule("Use uv", ".") | {"statedBy": "user"})
    shop.put(rule("Round once", "pay/"))
    page.goto(shop.page("kb", "view"))
    figures = ["1broken", "0disputed", "0noisy", "2stale in all", "7private", "0shared"]
    expect(page.locator(".figure")).to_have_text(figures)
    expect(page.locator("section", has_text="Broken (1)")).to_contain_text("1000 is gone")
    places = page.locator(".place-of-rules")
    expect(places.locator("> .file")).to_have_text(["The whole repository", "pay/"])
    expect(places.first).to_contain_text("Use uv rule, stated by the user")
    expect(places.last.locator("a")).to_have_count(2)
    shop.shell(page.inner_text(".copyable code"))
    page.reload()
    expect(page.locator(".figure")).to_contain_text(["0private", "7shared"])


def test_a_note_that_keeps_coming_in_vain_is_listed(page, shop):
    shop.run(BINARY, "init", "--client", "claude")
    shop.put({"id": "paying", "identityAliases": ["cart total in cents"]})
    address = shop.page("kb", "view")
    events = [
        {"hook_event_name": "UserPromptSubmit", "prompt": "is the cart total charged in cents?"},
        {"hook_event_name": "PostToolUse", "tool_name": "Read"}
        | {"tool_input": {"file_path": str(shop.root / "tools/deploy.py")}},
        {
            "hook_event_name": "UserPromptSubmit",
            "prompt": "now write a haiku about the autumn moon",
        },
        {"hook_event_name": "SessionEnd"},
    ]
    for session in range(3):
        for event in events:
            payload = event | {"session_id": f"s{session}", "cwd": str(shop.root)}
            shop.run(BINARY, "hook", "claude", stdin=json.dumps(payload))
    shop.kb("list")
    page.goto(address)
    expect(page.locator("section", has_text="Noisy (1)")).to_contain_text(
        "Paying came with 3 tasks"
    )
