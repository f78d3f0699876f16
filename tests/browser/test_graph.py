"""`graph` in Chromium."""

from itertools import combinations

from playwright.sync_api import expect


def labels(page):
    return page.locator(".node text")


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
    boxes = "all => all.map(it => it.getBoundingClientRect().toJSON())"
    for place, shown in [("", 47), ("area0/part0/", 48), ("hub.py", 25)]:
        page.goto(f"{address}#at={place}")
        expect(labels(page)).to_have_count(shown)
        drawn = labels(page).evaluate_all(boxes)
        assert min(box["height"] for box in drawn) >= 12
        for a, b in combinations(drawn, 2):
            apart = a["right"] <= b["left"] or b["right"] <= a["left"]
            assert apart or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".pager")).to_contain_text("Page 2 of 7")
