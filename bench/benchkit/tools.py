"""How each tool is asked the same things, and how its ranking is read."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from benchkit import obtain
from benchkit.report import BenchError

OURS = "ours"
NPM = "2.3.2"
CODEGRAPH = "codegraph"
RG = "rg"

NO_KEEPER = "COLDSTART_NO_KEEPER"


@dataclass(frozen=True)
class Tool:
    """One program, with the arguments for each job. An empty tuple means it has no such job."""

    name: str
    program: str
    find: Callable[[list[str]], list[str]]
    index: tuple[str, ...] = ()
    outline: tuple[str, ...] = ()
    trace: tuple[str, ...] = ()
    mcp: tuple[str, ...] = ()
    stop: tuple[str, ...] = ()
    # Reads ranked paths from the page. Without it, `find --json` supplies them.
    page_ranking: Callable[[str], list[str]] | None = None
    # How long its background process stays busy after it starts.
    settle_seconds: float = 0
    env: dict[str, str] = field(default_factory=dict)


def load(name: str, binary: Path | None) -> Tool:
    """Obtain the named tool; nothing is built or downloaded for one that is not asked for."""
    loaders = {OURS: lambda: _ours(binary), NPM: _npm, CODEGRAPH: _codegraph, RG: _rg}
    return loaders[name]()


def _ours(binary: Path | None) -> Tool:
    return Tool(
        OURS,
        str(obtain.our_binary(binary)),
        find=lambda terms: ["find", *terms],
        index=("index",),
        outline=("gs",),
        trace=("trace",),
        mcp=("mcp",),
        stop=("stop",),
        env={NO_KEEPER: "1"},
    )


def _npm() -> Tool:
    return Tool(
        NPM,
        str(obtain.peer_modules() / ".bin" / "coldstart"),
        find=lambda terms: ["find", *terms],
        index=("index",),
        outline=("gs",),
        stop=("stop", "--all"),
        page_ranking=npm_page_ranking,
        settle_seconds=5,
    )


def _codegraph() -> Tool:
    # The platform package is the whole tool. Its npm wrapper would only add a Node.js start.
    launcher = next(obtain.peer_modules().glob("@colbymchenry/codegraph-*/bin/codegraph"), None)
    if launcher is None:
        raise BenchError("codegraph is pinned for Linux x86-64 only; leave it out with --tools")
    return Tool(
        CODEGRAPH,
        str(launcher),
        find=lambda terms: ["explore", *terms],
        index=("init", "--yes"),
        outline=("node", "--symbols-only", "--file"),
        trace=("explore",),
        mcp=("serve", "--mcp"),
        page_ranking=codegraph_page_ranking,
        env={"DO_NOT_TRACK": "1", "CODEGRAPH_NO_UPDATE_CHECK": "1", "CODEGRAPH_NO_DAEMON": "1"},
    )


def _rg() -> Tool:
    def find(terms: list[str]) -> list[str]:
        # Without a path, rg may search its standard input instead of the tree.
        return ["-l", "-F", *(part for term in terms for part in ("-e", term)), "."]

    return Tool(RG, obtain.program("rg"), find)


def json_ranking(output: str) -> list[str]:
    try:
        return list(dict.fromkeys(row["path"] for row in json.loads(output)["ranked"]))
    except (KeyError, TypeError, ValueError) as error:
        raise BenchError(f"`find --json` printed no ranking: {output[:200]!r}") from error


def npm_page_ranking(page: str) -> list[str]:
    """The page is what an agent reads, and unlike 2.3.2's JSON it puts code ahead of docs."""
    return _paths(r"^▸ (.+?) +\[\d+/\d+\]$|^  \[\d+/\d+\] (.+?)(?:  — .*)?$", page)


def codegraph_page_ranking(page: str) -> list[str]:
    """Files whose source is shown, then those that are only listed."""
    return _paths(r"^\*\*`([^`\n]+)`\*\*|^- ([^\s`]+): \S+:\d", page)


def _paths(pattern: str, page: str) -> list[str]:
    matches = re.finditer(pattern, page, re.M)
    return list(dict.fromkeys(match[1] or match[2] for match in matches))
