"""Freshness labels across a real upgrade, with Python's own parser as the judge."""

import ast
import json
import random
import shutil
from collections import Counter
from collections.abc import Iterable
from enum import Enum, auto
from pathlib import Path

from benchkit import obtain
from benchkit.report import BenchError, progress, table
from benchkit.sandbox import Sandbox, sandbox
from benchkit.tools import Tool

TRUSTED_STATES = {"fresh", "intact", "moved"}
PACKAGE = "django"

# A file's path and a qualified name in it.
Address = tuple[str, str]
Function = ast.FunctionDef | ast.AsyncFunctionDef


class Truth(Enum):
    SAME = auto()
    CHANGED = auto()
    # A docstring edit or a move: both labels can be defended, so neither is counted.
    EITHER = auto()


def measure(tools: list[Tool], sample_size: int) -> None:
    before, after = obtain.DJANGO_4_2, obtain.DJANGO_5_0
    old_tree, new_tree = obtain.source(before) / PACKAGE, obtain.source(after) / PACKAGE
    old, new = functions(old_tree), functions(new_tree)
    sample = random.Random(1).sample(sorted(old), min(sample_size, len(old)))
    expected = truths({address: old[address] for address in sample}, new)
    rows = []
    for tool in tools:
        progress(f"{tool.name}: {len(sample)} notes, then the upgrade")
        with sandbox(tool) as box:
            states = _states_after_upgrade(box, old_tree, new_tree, sample)
        rows.append({"": tool.name, **summary(zip(expected, states, strict=True))})
    print(
        f"Django {before.version} to {after.version}, one note on each of {len(sample)} functions"
    )
    print("\n" + table([list(rows[0]), *(list(row.values()) for row in rows)]))


def functions(root: Path) -> dict[Address, Function]:
    """Top-level functions and methods. A name defined twice is ambiguous, and left out."""
    found: list[tuple[Address, Function]] = []
    for file in sorted(root.rglob("*.py")):
        path = file.relative_to(root).as_posix()
        module = ast.parse(file.read_bytes())
        classes = [(f"{n.name}.", n.body) for n in module.body if isinstance(n, ast.ClassDef)]
        for prefix, body in [("", module.body), *classes]:
            found += [((path, prefix + n.name), n) for n in body if isinstance(n, Function)]
    counts = Counter(address for address, _ in found)
    return {address: node for address, node in found if counts[address] == 1}


def truths(old: dict[Address, Function], new: dict[Address, Function]) -> list[Truth]:
    """What became of each old function, in order."""
    new_code = {_code(node) for node in new.values()}

    def truth(address: Address, node: Function) -> Truth:
        if address not in new:
            return Truth.EITHER if _code(node) in new_code else Truth.CHANGED
        if ast.dump(node) == ast.dump(new[address]):
            return Truth.SAME
        return Truth.EITHER if _code(node) == _code(new[address]) else Truth.CHANGED

    return [truth(address, node) for address, node in old.items()]


def summary(labels: Iterable[tuple[Truth, str]]) -> dict[str, str]:
    tally = Counter((truth, state in TRUSTED_STATES) for truth, state in labels)
    false_alarms, missed = tally[Truth.SAME, False], tally[Truth.CHANGED, True]
    unchanged = false_alarms + tally[Truth.SAME, True]
    return {
        "unchanged": str(unchanged),
        "false alarms": str(false_alarms),
        "rate": f"{false_alarms / unchanged:.1%}" if unchanged else "-",
        "changed": str(missed + tally[Truth.CHANGED, False]),
        "missed changes": str(missed),
    }


def _code(node: Function) -> str:
    """The function without its name and docstring."""
    body = node.body[1:] if ast.get_docstring(node) else node.body
    returns = [node.returns] if node.returns else []
    parts = [*node.decorator_list, node.args, *returns, *body]
    return type(node).__name__ + "".join(map(ast.dump, parts))


def _states_after_upgrade(box: Sandbox, old: Path, new: Path, sample: list[Address]) -> list[str]:
    anchors = [(f"{PACKAGE}/{path}", symbol) for path, symbol in sample]
    notes = [_note(number, path, symbol) for number, (path, symbol) in enumerate(anchors)]
    _check_out(box, old)
    box.run("kb", "write", "-", "--force", stdin=json.dumps(notes))
    _check_out(box, new)
    paths = ",".join(sorted({path for path, _ in anchors}))
    output = box.run("kb", "status", "--paths", paths, "--json").stdout
    try:
        entries = json.loads(output)["paths"]
        states = {note["id"]: note["state"] for entry in entries for note in entry["notes"]}
        return [states[note["id"]] for note in notes]
    except (KeyError, TypeError, ValueError) as error:
        raise BenchError(f"{box.tool.name}: `kb status` is incomplete: {error!r}") from error


def _check_out(box: Sandbox, release: Path) -> None:
    folder = box.repo / PACKAGE
    shutil.rmtree(folder, ignore_errors=True)
    # Files get new timestamps, as in a real checkout. Translations would only add time.
    translations = shutil.ignore_patterns("locale")
    shutil.copytree(release, folder, copy_function=shutil.copy, ignore=translations)
    box.commit(PACKAGE)


def _note(number: int, path: str, symbol: str) -> dict[str, object]:
    return {
        "type": "flow",
        "id": f"probe-{number}",
        "title": f"probe {number}",
        "identityAliases": [f"probe{number}"],
        "summary": f"What {symbol} does.",
        "steps": [{"path": path, "symbols": [symbol], "role": "subject"}],
        "anchors": [{"path": path, "symbols": [symbol]}],
        "verified": [path],
    }
