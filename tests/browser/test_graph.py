"""`graph` in Chromium."""

from itertools import combinations

from playwright.sync_api import expect

BOXES = "all => all.map(it => it.getBoundingClientRect().toJSON())"


def labels(page):
    return page.locator("#picture .node text")


def test_a_folder_shows_each_kind_of_link_and_its_notes(page, shop):
    page.goto(shop.page("graph"))
    expect(labels(page)).to_have_text(["orders.py", "pay/billing.py", "tools/deploy.py"])
    for kind in ["imports", "calls", "edited", "noted"]:
        expect(page.locator(f".tie.{kind}")).to_have_count(1)
    page.click("#calls")
    page.reload()
    expect(page.locator(".tie")).to_have_count(3)
    labels(page).nth(1).hover()
    expect(page.locator("#side section", has_text="Imported by")).to_contain_text("orders.py")
    expect(page.locator("#side")).to_contain_text("flow, stale. The total is charged in cents.")
    expect(page.locator(".node.stale")).to_have_count(2)


def test_a_file_is_found_by_keyboard_and_leads_to_its_notes(page, shop):
    shop.page("kb", "view")
    page.goto(shop.page("graph"))
    page.keyboard.type("/bill")
    page.keyboard.press("Enter")
    expect(labels(page)).to_have_text(["billing.py", "orders.py"])
    expect(page.locator("#caption")).to_contain_text("1 file using it")
    page.get_by_role("link", name="Paying").click()
    expect(page.locator(".steps li")).to_have_count(2)


def test_fifteen_thousand_files_are_shown_a_readable_few_at_a_time(page, project):
    project.write("hub.py", "def run():\n    pass\n")
    for number in range(15_000):
        source = "import hub\n" if number % 100 == 0 else ""
        project.write(f"area{number % 30}/part{number // 30 % 5}/file{number}.py", source)
    address = project.page("graph")
    for place, shown in [("", 47), ("area0/part0/", 48), ("hub.py", 25)]:
        page.goto(f"{address}#at={place}")
        expect(labels(page)).to_have_count(shown)
        drawn = labels(page).evaluate_all(BOXES)
        assert min(box["height"] for box in drawn) >= 12
        for a, b in combinations(drawn, 2):
            apart = a["right"] <= b["left"] or b["right"] <= a["left"]
            assert apart or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".pager")).to_contain_text("Page 2 of 7")


def test_pointing_at_a_neighbour_counts_all_its_importers(page, hub):
    page.goto(hub.page("graph") + "#at=main.py")
    neighbour = page.locator("[data-path='util.py'] text")
    importers = page.locator("#side section", has_text="Imported by")
    neighbour.hover()
    expect(importers.locator("h3")).to_have_text("Imported by (5 of 23)")
    neighbour.click()
    importers.get_by_role("button").click()
    expect(importers.locator("h3")).to_have_text("Imported by (23)")
    expect(importers.locator("li")).to_have_count(23)


def test_results_stay_until_one_is_picked(page, hub):
    page.goto(hub.page("graph"))
    results = page.get_by_role("option")
    page.keyboard.type("/user1")
    labels(page).first.hover()
    page.mouse.move(0, 0)
    expect(results).to_have_count(10)
    for key in ["ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator(".centre text")).to_have_text("user12.py")
    expect(results).to_have_count(0)

    page.keyboard.type("/user0")
    for key in ["Tab", "ArrowDown", "Enter"]:
        expect(results).to_have_count(10)
        page.keyboard.press(key)
    expect(page.locator(".centre text")).to_have_text("user01.py")
    page.keyboard.type("/util")
    page.keyboard.press("Escape")
    expect(results).to_have_count(0)
    expect(page.locator(".centre text")).to_have_text("user01.py")


def test_the_whole_graph_fits_a_phone(page, hub):
    hub.write("users/a_module_whose_name_is_far_too_long_for_any_small_screen.py", "import util\n")
    page.set_viewport_size({"width": 420, "height": 700})
    address = hub.page("graph")
    for place, shown in [("", 25), ("util.py", 25)]:
        page.goto(f"{address}#at={place}")
        expect(labels(page)).to_have_count(shown)
        drawn = page.locator(".node, .tie").evaluate_all(BOXES)
        assert all(box["left"] >= 0 and box["right"] <= 420 for box in drawn)
        assert min(box["height"] for box in labels(page).evaluate_all(BOXES)) >= 12
        assert page.evaluate("document.documentElement.scrollWidth") == 420
    page.set_viewport_size({"width": 1280, "height": 800})
    expect(page.locator("#caption")).to_contain_text("On the left")


def test_states_differ_in_shape_and_a_note_without_a_stamp_is_not_fresh(page, shop):
    shop.write("new.py", "x = 1\n")
    shop.put({"type": "file-single", "path": "new.py", "summary": "One value."})
    step = {"path": "tools/deploy.py", "role": "ships"}
    shop.put({"type": "flow", "title": "Shipping", "summary": "By hand.", "steps": [step]})
    page.goto(shop.page("graph"))
    shapes = set()
    for path, state in [
        ("new.py", "fresh"),
        ("orders.py", "stale"),
        ("tools/deploy.py", "unverified"),
    ]:
        node = page.locator(f".node.{state}[data-path='{path}']")
        shapes.add(node.locator(".glyph").get_attribute("d"))
    assert len(shapes) == 3
