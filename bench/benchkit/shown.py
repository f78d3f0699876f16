"""The callers that each tool shows for a symbol, read from its output."""

import json
import re
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from benchkit.oracle.truth import Symbol
from benchkit.report import BenchError
from benchkit.sandbox import Sandbox
from benchkit.tools import CODEGRAPH, NPM

# codegraph also lists imports and plain references, which nobody would take for calls.
CODEGRAPH_CALLS = {"calls", "instantiates", "decorates"}


@dataclass(frozen=True)
class Caller:
    """A peer's callers have no line, as they are compared by file only."""

    path: str
    line: int | None = None
    guess: bool = False


@dataclass(frozen=True)
class Shown:
    callers: list[Caller] = field(default_factory=list)
    # Calling files that the tool counts but does not name.
    unnamed: int = 0


def ask(box: Sandbox, symbols: list[Symbol]) -> list[Shown]:
    @cache
    def run(*args: str) -> str:
        return box.run(*args).stdout

    def one(symbol: Symbol) -> Shown:
        if box.tool.name == NPM:
            return read_npm(run("gs", symbol.path, "--view", "callers"), symbol)
        if box.tool.name == CODEGRAPH:
            flags = ("--json", "--limit", "100000", "--file", symbol.path)
            return read_codegraph(run("callers", *flags, symbol.bare_name), symbol)
        return read_ours(run("gs", symbol.path, "--json"), symbol)

    return [one(symbol) for symbol in symbols]


def read_ours(output: str, symbol: Symbol) -> Shown:
    try:
        rows = json.loads(output)["symbols"]
        # A name may be qualified in another way than the oracle's; its place then settles it.
        found = [row for row in rows if row["name"] == symbol.name] or [
            row
            for row in rows
            if row["name"].rpartition(".")[2] == symbol.bare_name
            and any(row["firstLine"] <= line <= row["lastLine"] for line in symbol.lines)
        ]
        callers = [caller for row in found for caller in row["callers"]]
        return Shown([Caller(row["path"], row["line"], row["guess"]) for row in callers])
    except (KeyError, TypeError, ValueError) as error:
        raise BenchError(f"`gs --json` printed no symbols: {output[:200]!r}") from error


def read_npm(page: str, symbol: Symbol) -> Shown:
    section = page.partition("Callers (per exported symbol):\n")[2].partition("\n\n")[0]
    entries = re.findall(rf"^  {re.escape(symbol.name)}:\n((?:    .*\n?)*)", section, re.M)
    listed = "".join(entries)
    paths = re.findall(r"^    (?!\[\+)(.+?)(?::\d+)? \(", listed, re.M)
    unnamed = re.findall(r"^    \[\+(\d+) more caller files\]", listed, re.M)
    return Shown([Caller(path) for path in paths], sum(map(int, unnamed)))


def read_codegraph(output: str, symbol: Symbol) -> Shown:
    def is_symbol(node: Any) -> bool:
        named = node["qualifiedName"].replace("::", ".") == symbol.name
        return node["filePath"] == symbol.path and (named or node["startLine"] in symbol.lines)

    if re.search(r'\A[^{]*Symbol ".*" not found', output):
        return Shown()
    try:
        found = [row for row in json.loads(output)["definitions"] if is_symbol(row["definition"])]
        callers = [caller for row in found for caller in row["callers"]]
        calls = [row for row in callers if CODEGRAPH_CALLS.intersection(row["relationships"])]
        return Shown([Caller(row["filePath"]) for row in calls])
    except (KeyError, TypeError, ValueError) as error:
        raise BenchError(f"`callers --json` printed no definitions: {output[:200]!r}") from error
