"""What the viewer and the graph must agree on, and how one moves through them."""

import json
import subprocess

import pytest
from playwright.sync_api import expect

from conftest import BINARY

PAGES = [("kb", "view"), ("graph",)]


def wait_for_scroll(page, selector, condition):
    top = f"document.querySelector('{selector}').scrollTop"
    page.locator("html").evaluate(
        f"async () => {{ for (let n = 0; n < 200 && !({top} {condition}); n++) "
        "await new Promise(requestAnimationFrame); }"
    )
    assert page.locator("html").evaluate(f"() => {top} {condition}")


@pytest.mark.parametrize("command", PAGES)
def test_a_check_refreshes_the_page_which_says_when_and_how(page, shop, command):
    page.set_viewport_size({"width": 420, "height": 700})
    page.goto(shop.page(*command))
    expect(page.locator("#size")).to_contain_text("3 notes, 1 stale")
    expect(page.locator("#checked time").first).to_be_in_viewport()
    expect(page.locator("#checked")).to_contain_text(
        f"To refresh, run coldstart {' '.join(command)}"
    )
    shop.write("orders.py", "def place(cart):\n    return 0\n")
    check = [BINARY, "kb", "check"]
    done = subprocess.run(check, cwd=shop.root, env=shop.env, capture_output=True, text=True)
    assert "2 of 3" in done.stdout
    page.reload()
    expect(page.locator("#size")).to_contain_text("3 notes, 2 stale")


def test_the_header_the_tiles_the_list_and_the_graph_count_alike(page, shop):
    shop.write("pay/tax.py", "RATE = 1\n")
    shop.write("vendor/lib.py", "x = 1\n")
    shop.put({"type": "file-single", "path": "pay/tax.py", "summary": "Soon withdrawn."})
    [withdrawn] = json.loads(shop.kb("search", "soon", "--json"))["hits"]
    shop.put({"op": "retract", "id": withdrawn["id"], "target": {"kind": "note"}})
    shop.put(
        {"type": "lesson", "kind": "rule", "title": "Cents", "body": "So.", "appliesTo": ["pay/"]}
    )
    step = {"path": "pay/tax.py", "role": "adds tax"}
    shop.put({"type": "flow", "title": "Taxing", "summary": "Last.", "steps": [step]})
    whole, folder = "5 files, 5 notes, 1 stale, 1 unverified", "4 notes, 1 stale, 1 unverified"

    graph = shop.page("graph")
    assert "5 notes" in shop.kb("view", "--no-open")
    page.goto(shop.page("kb", "view") + "#show=map")
    expect(page.locator("#size")).to_have_text(whole)
    expect(page.locator("#tally")).to_have_text("5 notes")
    expect(page.locator(".figure")).to_have_text(["5notes", "3fresh", "1stale", "1unverified"])
    expect(page.locator("#state .chip")).to_contain_text(["fresh3", "stale1", "unverified1"])
    expect(page.locator(".tile").first).to_have_text(f"pay/{folder}")
    page.locator(".tile").first.click()
    expect(page.locator(".row")).to_have_count(4)
    expect(page.locator(".figure")).to_have_text(["4notes", "2fresh", "1stale", "1unverified"])
    page.goto(f"{graph}#at=pay/")
    expect(page.locator("#size")).to_contain_text(whole)
    expect(page.locator("#side")).to_contain_text(f"2 files, {folder}")


@pytest.mark.parametrize("command", PAGES)
def test_any_command_follows_new_files_and_those_that_git_ignores(page, shop, command):
    shop.write(".gitignore", "local.cfg\n")
    shop.write("local.cfg", "port = 1\n")
    shop.put({"type": "file-single", "path": "local.cfg", "summary": "Has the port."})
    page.goto(shop.page(*command))
    for path, expected in [("a.py", "4 files, 4 notes, 1 stale"), ("local.cfg", "2 stale")]:
        shop.write(path, "other = 22\n")
        shop.kb("list")
        page.reload()
        expect(page.locator("#size")).to_contain_text(expected)
    if command == ("graph",):
        expect(page.locator(".tie.imports")).to_have_count(1)


@pytest.mark.parametrize("command", PAGES)
def test_a_file_shows_the_rules_that_reach_it_from_wider_places(page, shop, command):
    shop.write("pay/cards/visa.py", "x = 1\n")
    rules = {"Cents": ["pay/"], "Typed": ["*.py"], "Not here": ["pay/", "!pay/cards/"]}
    for title, places in rules.items():
        shop.put(
            {"type": "lesson", "kind": "rule", "title": title, "body": "So.", "appliesTo": places}
        )
    page.goto(shop.page(*command) + "#at=pay/cards/visa.py&in=pay/cards/visa.py")
    inherited = page.locator("section", has_text="wider places")
    assert sorted(inherited.locator("li a, li strong").all_inner_texts()) == ["Cents", "Typed"]


@pytest.mark.parametrize("order", [PAGES, PAGES[::-1]])
def test_the_pages_link_to_each_other_whichever_is_written_first(page, shop, order):
    first = shop.page(*order[0])
    page.goto(first)
    expect(page.locator("#other-page")).to_be_hidden()
    second = shop.page(*order[1])
    page.reload()
    for address in [second, first]:
        page.click("#other-page")
        page.wait_for_url(f"{address}#*")


@pytest.mark.parametrize(("command", "content"), [(PAGES[0], "#main"), (PAGES[1], "#picture")])
def test_the_first_tab_stop_skips_to_the_content(page, shop, command, content):
    page.goto(shop.page(*command))
    page.keyboard.press("Tab")
    expect(page.locator("#skip")).to_be_in_viewport()
    page.keyboard.press("Enter")
    expect(page.locator(content)).to_be_focused()


def test_down_scrolls_after_a_link_and_back_returns_to_the_place(page, shop):
    lines = [f"Line {number}." for number in range(80)]
    shop.put({"id": "paying", "summary": "\n".join(lines)})
    shop.put({"id": "refunds-are-negative", "body": "\n".join([*lines, "See [[paying]]."])})
    page.goto(shop.page("kb", "view"))
    page.locator("[data-id=refunds-are-negative]").press("Enter")
    expect(page.locator("h2")).to_have_text("Refunds are negative")
    link = page.locator(".lead a")
    link.focus()
    place = page.locator("#main").evaluate("it => it.scrollTop")
    assert place > 500
    page.keyboard.press("Enter")
    expect(page.locator("h2")).to_be_in_viewport()
    page.keyboard.press("ArrowDown")
    wait_for_scroll(page, "#main", ">= 40")
    expect(page.locator("h2")).to_have_text("Paying")
    page.go_back()
    expect(link).to_be_focused()
    wait_for_scroll(page, "#main", f"== {place}")


def test_back_returns_to_the_place_in_a_tall_graph(page, hub):
    page.set_viewport_size({"width": 420, "height": 500})
    page.goto(hub.page("graph"))
    node = page.locator("[data-path='util.py'] text")
    node.scroll_into_view_if_needed()
    place = page.locator("html").evaluate("it => it.scrollTop")
    assert place > 0
    node.click()
    expect(page.locator("h1")).to_be_in_viewport()
    page.go_back()
    wait_for_scroll(page, "html", f"== {place}")
