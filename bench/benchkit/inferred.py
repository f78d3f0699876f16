"""Inferred links: the share of a sample that labels say is right."""

import json
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from benchkit import jsonl
from benchkit.lookups import CODE
from benchkit.oracle import source
from benchkit.report import BenchError, progress, table
from benchkit.sandbox import Sandbox, sandbox
from benchkit.tools import Tool

CALLABLE = {"function", "method", "constructor", "property", "macro", "task"}
# Generated documentation brings along other projects' scripts.
NOT_THE_PROJECTS = re.compile(r"^docs/|\.min\.")
# One call through a much-implemented interface would otherwise fill the sample.
LINKS_PER_SYMBOL = 2

Key = tuple[str, str, str]


@dataclass(frozen=True, order=True)
class Link:
    """The ends are `path:Qualified.name`, and the places are `path:line`."""

    caller: str
    callee: str
    site: str
    kind: str
    defined_at: str
    wired_at: str

    @property
    def key(self) -> Key:
        """A link is right or wrong whatever its kind, so a label outlives a change of kind."""
        return self.caller, self.callee, self.site


def measure(tool: Tool, corpus: Path, labels: dict[Key, bool], size: int, seed: int) -> None:
    """Print the table, then a row to fill in for each sampled link without a label."""
    with sandbox(tool) as box:
        progress(f"{tool.name}: indexing")
        box.add_corpus(corpus)
        box.run(*tool.index)
        progress(f"{tool.name}: sampling {size} inferred links")
        links = list(islice(_draw(box, seed), size))
    print(f"{corpus.resolve().name}: {len(links)} inferred links, drawn with seed {seed}.\n")
    print(table(summary(links, labels)))
    if unlabelled := [blank_label(link) for link in links if link.key not in labels]:
        print("", *unlabelled, sep="\n")


def load_labels(path: Path) -> dict[Key, bool]:
    """A row whose `right` is still null is no label."""

    def build(row: Any) -> tuple[Key, object]:
        return (row["from"], row["to"], row["site"]), row["right"]

    labels: dict[Key, bool] = {}
    for place, (key, right) in jsonl.read(path, build, "from, to, site and right"):
        if right is None:
            continue
        if not isinstance(right, bool):
            raise BenchError(f"{place}: right must be true or false")
        if labels.setdefault(key, right) != right:
            raise BenchError(f"{place}: an earlier row gives this link the other label")
    return labels


def _draw(box: Sandbox, seed: int) -> Iterator[Link]:
    symbols = [
        symbol
        for path in source.files(box.repo, tuple(CODE))
        # Swift and C# projects capitalise their test folders.
        if not source.is_test(path.lower()) and not NOT_THE_PROJECTS.search(path)
        for symbol in read_callables(box.run("gs", path, "--json", "--view", "symbols").stdout)
    ]
    random.Random(seed).shuffle(symbols)
    for symbol in symbols:
        links = read_links(box.run(*box.tool.trace, symbol, "--depth", "1", "--json").stdout)
        # Seeded by the symbol, so that a change in one symbol's links redraws no other's.
        yield from random.Random(f"{seed} {symbol}").sample(
            links, min(LINKS_PER_SYMBOL, len(links))
        )


def read_callables(output: str) -> list[str]:
    """Overloads share a name, and are listed once."""
    try:
        page = json.loads(output)
        names = {row["name"] for row in page["symbols"] if row["kind"] in CALLABLE}
        return [f"{page['path']}:{name}" for name in sorted(names)]
    except (KeyError, TypeError, ValueError) as error:
        raise BenchError(f"`gs --json` printed no symbols: {output[:200]!r}") from error


def read_links(output: str) -> list[Link]:
    def place(at: Any) -> str:
        return f"{at['path']}:{at['line']}"

    def link(symbol: Any, callee: Any) -> Link:
        how = callee["link"]
        return Link(
            f"{symbol['path']}:{symbol['name']}",
            f"{callee['path']}:{callee['name']}",
            place(how["site"]),
            how["kind"],
            f"{callee['path']}:{callee['firstLine']}",
            place(how["wiredAt"]) if how.get("wiredAt") else "",
        )

    try:
        links = sorted(
            link(symbol, callee)
            for symbol in json.loads(output)["symbols"]
            for callee in symbol["callees"]
            if callee["link"]["inferred"]
        )
    except (KeyError, TypeError, ValueError) as error:
        raise BenchError(f"`trace --json` printed no callees: {output[:200]!r}") from error
    return list({link.key: link for link in links}.values())


def summary(links: list[Link], labels: dict[Key, bool]) -> list[list[str]]:
    def row(label: str, group: list[Link]) -> list[str]:
        known = [labels[link.key] for link in group if link.key in labels]
        precision = f"{sum(known) / len(known):.1%}" if known else "-"
        return [label, str(len(group)), str(len(known)), str(sum(known)), precision]

    kinds = sorted({link.kind for link in links})
    return [
        ["", "sampled", "labelled", "right", "precision"],
        *(row(kind, [link for link in links if link.kind == kind]) for kind in kinds),
        row("total", links),
    ]


def blank_label(link: Link) -> str:
    row = {"from": link.caller, "to": link.callee, "kind": link.kind, "site": link.site}
    hints = {"definedAt": link.defined_at} | ({"wiredAt": link.wired_at} if link.wired_at else {})
    return json.dumps({**row, **hints, "right": None, "why": ""})
