"""Is a symbol that shows no use really unused? A text search lists what is left to judge."""

import json
import random
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from benchkit.report import BenchError, table
from benchkit.sandbox import Sandbox, sandbox
from benchkit.tools import Tool

CODE = (".py", ".js", ".jsx", ".ts", ".tsx", ".go", ".rs", ".java", ".kt", ".cs", ".rb", ".php")
NOT_SOURCE = re.compile(
    r"(^|[/._-])(tests?|specs?|e2e|min|vendor|node_modules|docs?)([/._-]|$)|Tests?\b"
)
SIGNS_OF_USE = ("callers", "uses", "mentions", "unsearchedFiles", "routes")
NO_PROSE = (":!*.md", ":!*.mdc", ":!*.rst")
LINES_SHOWN = 4


def measure(tool: Tool, corpus: Path, sample: int, seed: int) -> None:
    with sandbox(tool) as box:
        box.add_corpus(corpus)
        symbols = [(it["path"], symbol) for it in outlines(box) for symbol in it["symbols"]]
        unused = [(path, symbol) for path, symbol in symbols if shows_no_use(symbol)]
        chosen = random.Random(seed).sample(unused, min(sample, len(unused)))
        held = [(path, symbol, _lines_holding(box, path, symbol)) for path, symbol in chosen]
    held = [entry for entry in held if entry[2]]
    counts = [str(len(it)) for it in (symbols, unused, chosen, held)]
    print(table([["symbols", "show no use", "sampled", "name stands elsewhere"], counts]))
    for path, symbol, lines in held:
        print(f"\n{symbol['kind']} {symbol['name']} {path}:{symbol['firstLine']} ({len(lines)})")
        for line in lines[:LINES_SHOWN]:
            print(f"  {line[:200]}")


def outlines(box: Sandbox) -> Iterator[Any]:
    """What `gs` says of each source file, with all callers."""
    for path in box.git("ls-files", "-z").split("\0"):
        if path.endswith(CODE) and not NOT_SOURCE.search(path):
            with suppress(BenchError):
                yield json.loads(box.run("gs", f"./{path}", "--view", "callers", "--json").stdout)


def shows_no_use(symbol: Any) -> bool:
    return not any(symbol.get(sign) for sign in SIGNS_OF_USE)


def _lines_holding(box: Sandbox, path: str, symbol: Any) -> list[str]:
    """As a whole word, outside the symbol itself, documents and definitions of the same name."""
    name = symbol["name"].rsplit(".", 1)[-1]
    try:
        found = box.git("grep", "-nwIF", "-e", name, "--", *NO_PROSE).split("\n")
    except BenchError:
        return []
    own = [f"{path}:{line}:" for line in range(symbol["firstLine"], symbol["lastLine"] + 1)]
    defines = re.compile(rf"\b(def|function|func|fun|fn|class) (self\.)?{re.escape(name)}(?!\w)")
    others = [it for it in found if it and not it.startswith(tuple(own)) and not defines.search(it)]
    return [" ".join(line.split()) for line in others]
