"""The viewer's search against `kb search`."""

import json
import random
import re

from conftest import ROOT

QUERIES = [
    "content-type",
    '"charged in cents"',
    "Content-Type: header",
    "refunded negatives",
    "how is the order paid?",
    "parseHTTPHeaders",
    "pay/billing.py",
    "发票",
    "票",
    "CAFÉ",
]


def found_by_viewer(page, query):
    page.fill("#search", query)
    return page.locator(".row").evaluate_all("rows => rows.map(it => it.dataset.id)")


def found_by_command(project, query):
    hits = json.loads(project.kb("search", "--json", "--max", "20", "--", query))["hits"]
    return [hit["id"] for hit in hits]


def test_punctuation_phrases_forms_and_scripts_find_the_same_notes(page, shop):
    trap = {"type": "lesson", "kind": "trap", "appliesTo": ["."]}
    shop.put(trap | {"title": "Replies need a content type", "body": "See parse_http_header."})
    shop.put(trap | {"title": "Invoices", "body": "开具发票之前先收款。"})
    page.goto(shop.page("kb", "view"))
    for query in QUERIES:
        assert found_by_viewer(page, query) == found_by_command(shop, query) != [], query


def test_drawn_queries_rank_the_same_notes(page, project):
    notes = json.loads((ROOT / "bench/recall/scrapy/notes.json").read_text())
    project.put(*notes)
    page.goto(project.page("kb", "view"))
    words = json.dumps(notes).split()
    draw = random.Random(1)
    for _ in range(40):
        query = " ".join(draw.sample(words, draw.randint(2, 4)))
        expected = found_by_command(project, query)
        assert sorted(found_by_viewer(page, query)[:20]) == sorted(expected), query


def test_the_pages_stemmer_agrees_with_the_binarys(page, project):
    texts = [path.read_text() for path in (ROOT / "bench/recall").glob("*/*.json*")]
    words = sorted(set(re.findall("[a-z]{2,20}", " ".join(texts).lower())))
    words += [word + ending for word in words for ending in ["s", "ed", "ing", "ly", "ation"]]
    trap = {"type": "lesson", "kind": "trap", "appliesTo": ["."]}
    for start in range(0, len(words), 2000):
        project.put(trap | {"title": "0", "body": " ".join(words[start : start + 2000])})
    page.goto(project.page("kb", "view"))
    terms = set(json.loads(page.text_content("#data"))["search"]["terms"]) - {"0"}
    source = (ROOT / "templates/viewer/stem.js").read_text().replace("export ", "")
    stems = page.evaluate(f"words => {{ {source}; return words.map(stem); }}", words)
    assert [pair for pair in zip(words, stems, strict=True) if pair[1] not in terms] == []
    assert terms == set(stems)
