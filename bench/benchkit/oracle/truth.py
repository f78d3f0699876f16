"""Resolve every call in a corpus, and keep the result for as long as the corpus is unchanged."""

import hashlib
import json
import shutil
import tempfile
from collections import defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Protocol

from benchkit import obtain
from benchkit.oracle import go, python, typescript
from benchkit.oracle.source import Name, Outline, Place, files, is_test
from benchkit.report import BenchError, progress

LANGUAGES = {"python": python, "typescript": typescript, "go": go}
# Raise this when a change in this package alters the answers, so that kept ones are not reused.
REVISION = 1
LEFTOVERS = (".git", ".coldstart", ".codegraph")

# Line numbers by path.
Lines = dict[str, list[int]]


class Checker(Protocol):
    name: str

    def outline(self, path: str) -> Outline | None: ...

    def resolve(self, place: Place) -> list[Place]: ...


@dataclass(frozen=True)
class Symbol:
    """A function, method or class, with the line of its name in each of its overloads."""

    path: str
    name: str
    lines: list[int]
    callers: Lines

    @property
    def bare_name(self) -> str:
        return self.name.rpartition(".")[2]


@dataclass(frozen=True)
class Truth:
    oracle: str
    files: list[str]
    symbols: list[Symbol]
    # Calls that the oracle could not resolve, by the name that they call.
    unresolved: dict[str, Lines]


def load(language: str, corpus: Path) -> Truth:
    if not files(corpus, LANGUAGES[language].SUFFIXES):
        raise BenchError(f"{corpus} holds no {language} files")
    kept = obtain.CACHE / f"callers-{language}-{_digest(corpus)[:16]}.json"
    if not kept.exists():
        truth = _compute(language, corpus)
        kept.parent.mkdir(parents=True, exist_ok=True)
        partial = kept.with_suffix(".partial")
        partial.write_text(json.dumps(asdict(truth)))
        partial.rename(kept)
    fields = json.loads(kept.read_text())
    return Truth(**fields | {"symbols": [Symbol(**row) for row in fields["symbols"]]})


def build(checker: Checker, paths: list[str]) -> Truth:
    read = []
    symbols: dict[tuple[str, str], Symbol] = {}
    defined_at: dict[Place, Symbol] = {}
    calls: list[tuple[Name, list[Place]]] = []
    for number, path in enumerate(paths):
        if number % 200 == 0:
            progress(f"{checker.name}: file {number + 1} of {len(paths)}")
        if (outline := checker.outline(path)) is None:
            continue
        read.append(path)
        for name, place in [] if is_test(path) else outline.definitions:
            defined_at[place] = symbols.setdefault((path, name), Symbol(path, name, [], {}))
            defined_at[place].lines.append(place.line)
        sites = (call for call in outline.calls if call.place not in defined_at)
        calls += [(call, checker.resolve(call.place)) for call in sites]

    unresolved: dict[str, Lines] = defaultdict(dict)
    for (name, place), targets in calls:
        if not targets:
            _add(unresolved[name], place)
        elif place not in targets:
            for target in targets:
                if target in defined_at:
                    _add(defined_at[target].callers, place)
    if not any(symbol.callers for symbol in symbols.values()):
        raise BenchError(f"{checker.name} resolved no call to a definition outside the tests")
    return Truth(checker.name, read, list(symbols.values()), dict(unresolved))


def _add(lines: Lines, place: Place) -> None:
    if place.line not in lines.setdefault(place.path, []):
        lines[place.path].append(place.line)


def _compute(language: str, corpus: Path) -> Truth:
    progress("starting the oracle; its answers are kept for later runs")
    with tempfile.TemporaryDirectory(prefix="coldstart-bench-", ignore_cleanup_errors=True) as home:
        root = Path(home).resolve() / "repo"
        # Links are followed, so that rewriting a setting in the copy never reaches the original.
        ignore = shutil.ignore_patterns(*LEFTOVERS)
        shutil.copytree(corpus, root, ignore=ignore, ignore_dangling_symlinks=True)
        with LANGUAGES[language].checker(root) as checker:
            return build(checker, files(corpus, LANGUAGES[language].SUFFIXES))


def _digest(corpus: Path) -> str:
    digest = hashlib.sha256(b"%d" % REVISION + (obtain.ORACLES / "package-lock.json").read_bytes())
    for path in sorted(corpus.rglob("*")):
        relative = path.relative_to(corpus)
        if path.is_file() and not set(relative.parts) & set(LEFTOVERS):
            digest.update(bytes(relative) + b"\0" + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()
