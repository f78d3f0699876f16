"""Do URLs lead to their handlers, and are the tests that are linked to a route really its tests?"""

import json
import random
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchkit import jsonl
from benchkit.report import BenchError, share, table
from benchkit.sandbox import Sandbox, sandbox
from benchkit.tools import Tool
from benchkit.unused import outlines

OPTIONAL = re.compile(r"\((?:/|\.)[^()]*\)|\{\w+\?\}")
PARAMETER = re.compile(r"\{[^}]*\}|<[^>]*>|\(\?P<\w+>[^)]*\)|[:*]\w+")
VALUE = "7"


@dataclass(frozen=True)
class Route:
    verb: str
    path: str
    handler: str | None


def measure(tool: Tool, corpus: Path, listing: Path | None, sample: int, seed: int) -> None:
    with sandbox(tool) as box:
        box.add_corpus(corpus)
        if listing:
            _score_listing(box, load(listing))
        links = _links_from_tests(box)
        print(f"\n{len(links)} requests in tests are linked to a route. A sample, to be judged:\n")
        for link in random.Random(seed).sample(links, min(sample, len(links))):
            print(link)


def load(listing: Path) -> list[Route]:
    def build(row: Any) -> Route:
        # Without a file, the application has no such method.
        return Route(row["verb"], row["path"], row["handler"] if row["file"] else None)

    return [route for _, route in jsonl.read(listing, build, "verb, path, handler and file")]


def example_url(path: str) -> str:
    while OPTIONAL.search(path):
        path = OPTIONAL.sub("", path)
    plain = re.sub(r"[\^$?\\]", "", PARAMETER.sub(VALUE, path))
    return "/" + plain.strip("/")


def is_found(route: Route, traced: Any) -> bool:
    """One of the handler's routes has the listed shape, and the handler has the listed name."""
    shapes = [example_url(shown["url"]) for shown in traced.get("routes", [])]
    names = traced["name"].split(".")
    return example_url(route.path) in shapes and (route.handler is None or route.handler in names)


def _score_listing(box: Sandbox, routes: list[Route]) -> None:
    missed = [route for route in routes if not _leads_to_its_handler(box, route)]
    print(table([["", "found"], ["routes", share([route not in missed for route in routes])]]))
    for route in missed:
        print(f"missed: {route.verb} {route.path} {route.handler or ''}")


def _leads_to_its_handler(box: Sandbox, route: Route) -> bool:
    request = f"{route.verb} {example_url(route.path)}"
    try:
        page = json.loads(box.run(*box.tool.trace, request, "--depth", "1", "--json").stdout)
    except BenchError:
        return False
    return is_found(route, page["symbols"][0])


def _links_from_tests(box: Sandbox) -> list[str]:
    links = []
    for outline in outlines(box):
        for symbol in outline["symbols"]:
            for caller in symbol["callers"]:
                is_test = re.search("test|spec", caller["path"], re.I)
                if caller.get("via") != "its URL" or not is_test:
                    continue
                lines = (box.repo / caller["path"]).read_text(errors="replace").split("\n")
                written = " ".join(" ".join(lines[caller["line"] - 1 : caller["line"] + 1]).split())
                routes = ", ".join(f"{it['verb']} {it['url']}" for it in symbol["routes"][:3])
                place = f"{caller['path']}:{caller['line']}"
                links.append(f"{place} {written[:160]}\n  -> {symbol['name']} ({routes})")
    return links
