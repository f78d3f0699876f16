"""`kb view` in Chromium."""

import json

from playwright.sync_api import expect

HOSTILE = [
    "<b id=live>x</b></script><img src=x onerror=alert(1)>",
    '[[x" onmouseover="alert(1)]] `<i id=live>`',
    "<!-- <script src=a.js> \\u003c $& {data}",
    "[a](javascript:alert(1)) <a id=live href=javascript:alert(1)>",
]


def titles(page):
    return page.locator(".row .title")


def test_search_and_filters_narrow_the_list(page, shop):
    page.goto(shop.page("kb", "view"))
    expect(titles(page)).to_have_text(["Refunds are negative", "Paying", "orders.py"])
    page.fill("#search", "CAFE")
    expect(titles(page)).to_have_text(["orders.py"])
    page.fill("#search", "paying")
    expect(titles(page)).to_have_text(["Paying", "Refunds are negative"])
    page.click("#type-lesson")
    expect(titles(page)).to_have_text(["Refunds are negative"])
    page.click("#state-stale")
    expect(page.locator("#nothing")).to_be_visible()
    page.click("#type-lesson")
    page.reload()
    expect(titles(page)).to_have_text(["Paying"])


def test_a_flow_shows_its_steps_labels_changed_code_links_and_history(page, shop):
    shop.put({"id": "paying", "invariants": ["One charge an order."]})
    page.goto(shop.page("kb", "view") + "#note=paying")
    labels = [
        "intact: same code, but it uses edited charge in pay/billing.py L1-2",
        "evidence changed: pay/billing.py (charge L1-2)",
    ]
    expect(page.locator(".steps .badge")).to_have_text(labels)
    expect(page.locator(".diff .removed").last).to_have_text("-    return amount * 100")
    expect(page.locator(".diff .added").last).to_have_text("+    return amount * 1000")
    expect(page.locator(".history li")).to_contain_text(["One charge an order.", "Written"])
    page.locator("section", has_text="Linked from").get_by_role("link").click()
    expect(page.locator("h2")).to_have_text("Refunds are negative")
    page.go_back()
    expect(page.locator("h2")).to_have_text("Paying")


def test_the_map_shows_coverage_and_leads_to_a_files_notes(page, shop):
    shop.write("tools/lint.py", "x = 1\n")
    shop.put({"type": "file-single", "path": "tools/lint.py", "summary": "Lints."})
    shop.write("unnoted.py", "x = 1\n")
    page.goto(shop.page("kb", "view"))
    page.click("#to-map")
    tiles = [
        "tools/1 note",
        "orders.py2 notes, 1 stale",
        "pay/billing.py2 notes, 1 stale",
        "unnoted.pyno notes",
    ]
    expect(page.locator(".tile")).to_have_text(tiles)
    colours = "all => all.map(it => getComputedStyle(it).backgroundColor)"
    assert len(set(page.locator(".tile").evaluate_all(colours))) == 3
    page.locator(".tile", has_text="billing").click()
    expect(titles(page)).to_have_text(["Refunds are negative", "Paying"])


def test_the_keyboard_is_enough(page, shop):
    page.goto(shop.page("kb", "view"))
    for key, heading in [("j", "Refunds are negative"), ("ArrowDown", "Paying"), ("k", "Refunds")]:
        page.keyboard.press(key)
        expect(page.locator("h2")).to_contain_text(heading)
    page.keyboard.type("/cents")
    page.keyboard.press("Enter")
    expect(page.locator("h2")).to_have_text("Paying")
    page.keyboard.press("Escape")
    expect(page.locator("h2")).to_have_text("What needs you")


def test_the_arrows_go_on_from_the_row_that_was_last_used(page, shop):
    page.goto(shop.page("kb", "view"))
    page.locator(".row").first.press("ArrowDown")
    expect(page.locator("h2")).to_have_text("Paying")
    page.keyboard.press("Escape")
    page.keyboard.press("j")
    expect(page.locator("h2")).to_have_text("orders.py")


def test_on_a_phone_the_arrows_walk_the_list(page, shop):
    page.set_viewport_size({"width": 420, "height": 700})
    page.goto(shop.page("kb", "view") + "#show=list")
    for key in ["Tab", "Enter", "ArrowDown", "ArrowDown", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("h2")).to_have_text("Paying")
    page.keyboard.press("Escape")
    expect(page.locator("[data-id=paying]")).to_be_focused()


def test_the_theme_follows_the_system_until_it_is_switched(page, shop):
    page.emulate_media(color_scheme="dark")
    page.goto(shop.page("kb", "view"))
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 23, 28)")
    page.click("#theme")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_a_narrow_screen_shows_one_part_at_a_time(page, shop):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(shop.page("kb", "view"))
    expect(page.locator("aside")).to_be_hidden()
    page.click("#to-list")
    expect(page.locator("main")).to_be_hidden()
    page.click("[data-id=paying]")
    expect(page.locator("aside")).to_be_hidden()
    assert page.locator("main").evaluate("it => [it.scrollWidth, it.offsetWidth]") == [360, 360]
    page.click(".back")
    page.click("#to-map")
    expect(page.locator(".map")).to_be_visible()


def test_a_reload_shows_a_new_note_and_hides_a_retracted_text(page, shop):
    page.goto(shop.page("kb", "view") + "#note=paying")
    shop.put({"type": "file-single", "path": "tools/deploy.py", "summary": "Does nothing yet."})
    shop.put({"op": "retract", "id": "paying", "target": {"kind": "note"}})
    page.reload()
    expect(titles(page)).to_have_text(["tools/deploy.py", "Refunds are negative", "orders.py"])
    expect(page.locator(".lead")).to_contain_text("Retracted")
    assert "charged in cents" not in page.content()
    page.fill("#search", "paying")
    expect(titles(page).last).to_have_text("Paying")


def test_private_and_disputed_notes_are_marked(page, project):
    def commit_summary(text):
        project.put({"type": "file-single", "path": "orders.py", "summary": text})
        project.commit()

    project.write("orders.py", "def place():\n    pass\n")
    project.write("deploy.py", "def deploy():\n    pass\n")
    project.kb("init", "--commit-notebook")
    commit_summary("Totals are in euros.")
    project.git("switch", "-qc", "cents")
    commit_summary("Totals are in cents.")
    project.git("switch", "-q", "-")
    commit_summary("Totals are in pence.")
    project.git("merge", "-q", "--no-edit", "cents")
    personal = {"type": "file-single", "path": "deploy.py", "summary": "Ask before Fridays."}
    project.kb("write", "--private", json.dumps(personal))

    page.goto(project.page("kb", "view"))
    expect(titles(page)).to_have_text(["deploy.py", "orders.py"])
    expect(page.locator(".row .sort")).to_have_text(["private, file", "disputed, file"])
    titles(page).first.click()
    expect(page.locator("h2 + p")).to_contain_text("file · private")
    expect(page.locator("main")).not_to_contain_text("Disputed")
    titles(page).last.click()
    expect(page.locator(".kicker .badge")).to_have_text(["fresh", "disputed"])
    expect(page.locator(".row").last.get_by_label("disputed")).to_be_visible()
    versions = page.locator("section", has=page.get_by_role("heading", name="Disputed"))
    expect(versions.locator("li")).to_have_count(2)
    for text in "Totals are in cents.", "Totals are in pence.":
        expect(versions.get_by_text(text)).to_be_visible()

    page.get_by_role("link", name="Overview").click()
    expect(page.locator("section", has_text="Disputed (1)")).to_contain_text("orders.py")
    expect(page.locator(".figure")).to_contain_text(["1disputed", "1private", "1shared"])
    page.locator(".figure", has_text="private").click()
    expect(titles(page)).to_have_text(["deploy.py"])
    titles(page).click()
    page.get_by_role("button", name="Share it").click()
    project.shell(page.inner_text("#choice code"))
    page.reload()
    expect(page.locator("#is-shared")).to_have_text("shared2")


def test_text_stays_text_wherever_it_stands(page, project):
    for number, text in enumerate(HOSTILE):
        path = f"<i id=live>{number}\"'/<b id=live>.py"
        project.write(path, "x = 1\n")
        step = {"path": path, "role": text}
        note = {"type": "flow", "id": f"n{number}", "title": text, "summary": text}
        project.put(note | {"steps": [step], "invariants": [text], "verified": [path]})
        project.write(path, f"x = {json.dumps(text)}\n")
    address = project.page("kb", "view")
    for number, text in enumerate(HOSTILE):
        page.goto(f"{address}#note=n{number}")
        expect(page.locator("h2")).to_have_text(text)
        expect(page.locator(".diff .added").last).to_contain_text(json.dumps(text))
        expect(page.locator("#live, img, [onmouseover], [href^=javascript]")).to_have_count(0)
    for other in [f"{address}#note=<i id=live>", project.page("graph")]:
        page.goto(other)
        expect(page.locator("main")).to_contain_text("<i id=live>")
        expect(page.locator("#live, img")).to_have_count(0)


def test_five_thousand_notes_make_no_more_rows_than_fit(page, shop):
    for number in range(5000):
        record = {"v": 1, "ts": "2020-01-01T00:00:00.000Z", "op": "put", "type": "flow"}
        record |= {"id": f"n{number:04}", "title": f"Topic {number:04}", "summary": "Words."}
        shop.write(f".coldstart/notebook/.raw/n{number:04}.jsonl", json.dumps(record) + "\n")
    page.goto(shop.page("kb", "view") + "#note=n2500")
    expect(page.locator("#tally")).to_have_text("5,003 notes")
    expect(page.locator("[data-id=n2500]")).to_be_in_viewport()
    page.locator("#list").evaluate("list => list.scrollTop = list.scrollHeight")
    expect(page.locator("[data-id=n4999]")).to_be_in_viewport()
    assert titles(page).count() < 50
    page.fill("#search", "topic 4321")
    expect(titles(page)).to_have_text(["Topic 4321"])


def test_every_part_of_a_large_folder_is_on_some_page_of_the_map(page, shop):
    for number in range(60):
        shop.write(f"many/part{number}.py", "x = 1\n")
    page.goto(shop.page("kb", "view") + "#in=many/")
    seen = set(page.locator(".tile strong").all_inner_texts())
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".tile")).to_have_count(12)
    seen |= set(page.locator(".tile strong").all_inner_texts())
    assert len(seen) == 60
