"""Notes for `kb write`, made from a Java tree's own files, symbols and words."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, cycle
from pathlib import Path, PurePath
from typing import Any

from benchkit.report import BenchError

Spec = dict[str, Any]

METHOD = re.compile(r"^[ \t]+(?:public|protected|private) [\w<>\[\], .?]+ ([a-z]\w+)\(.*\{$", re.M)
WORD = re.compile(r"[A-Z]?[a-z]{4,}")
MIN_WORDS = 12
# Of every ten notes, while there are files without one.
KINDS = ["file"] * 8 + ["flow", "lesson"]


@dataclass(frozen=True)
class Source:
    path: str
    symbols: list[str]
    words: list[str]


def generate(root: Path, paths: list[str], seed: int = 1, absences: bool = True) -> Iterator[Spec]:
    """An endless series that starts with a file note. A file gets at most one note of its own.

    Lessons are absences, the only kind that 2.3.2 writes, or else traps.
    """
    chooser = random.Random(seed)
    shuffled = chooser.sample(sorted(paths), len(paths))
    unused = filter(None, (_read(root, path) for path in shuffled))
    noted: list[Source] = []
    for number, kind in zip(count(1), cycle(KINDS)):
        if kind == "file" and (source := next(unused, None)):
            noted.append(source)
            yield _file_note(source, chooser)
        elif not noted:
            raise BenchError(f"{root} has no Java class to write a note on")
        elif number % 2:
            yield _flow(number, chooser.sample(noted, min(3, len(noted))), chooser)
        else:
            yield (_absence if absences else _trap)(number, chooser.choice(noted), chooser)


def prompt_about(file_note: Spec) -> str:
    """A request that should recall the note, without giving its path."""
    symbols = " and ".join(file_note["anchors"][0]["symbols"][:2])
    symptom = file_note["incidentAliases"][0]
    return f"I keep seeing {symptom} around {symbols}. Find out why, and fix it with a test."


def _read(root: Path, path: str) -> Source | None:
    text, name = (root / path).read_text(errors="replace"), PurePath(path).stem
    # What comes before the package is a licence, the same in every file.
    body = text[text.find("\npackage ") + 1 :]
    words = sorted({word.lower() for word in WORD.findall(body)})
    if len(words) < MIN_WORDS or not re.search(
        rf"\b(class|interface|enum) {re.escape(name)}\b", body
    ):
        return None
    return Source(path, [name, *list(dict.fromkeys(METHOD.findall(body)))[:2]], words)


def _phrase(source: Source, length: int, chooser: random.Random) -> str:
    return " ".join(chooser.sample(source.words, length))


def _prose(source: Source, chooser: random.Random) -> str:
    return " ".join(f"{symbol} {_phrase(source, 9, chooser)}." for symbol in source.symbols)


def _described(source: Source, chooser: random.Random) -> Spec:
    return {
        "summary": _prose(source, chooser),
        "identityAliases": [_phrase(source, 2, chooser) for _ in range(2)],
        "incidentAliases": [_phrase(source, 3, chooser)],
    }


def _file_note(source: Source, chooser: random.Random) -> Spec:
    return {
        "type": "file-single",
        "path": source.path,
        **_described(source, chooser),
        "anchors": [{"path": source.path, "symbols": source.symbols}],
    }


def _flow(number: int, sources: list[Source], chooser: random.Random) -> Spec:
    return {
        "type": "flow",
        "title": f"flow {number}: how {_phrase(sources[0], 4, chooser)}",
        **_described(sources[0], chooser),
        "steps": [
            {"path": step.path, "symbols": step.symbols[-1:], "role": _phrase(step, 5, chooser)}
            for step in sources
        ],
        "verified": [step.path for step in sources],
    }


def _trap(number: int, source: Source, chooser: random.Random) -> Spec:
    return {
        "type": "lesson",
        "kind": "trap",
        "title": f"lesson {number}: mind {_phrase(source, 4, chooser)}",
        "body": _prose(source, chooser),
        "incidentAliases": [_phrase(source, 3, chooser)],
        "anchors": [{"path": source.path, "symbols": source.symbols[-1:]}],
        "verified": [source.path],
    }


def _absence(number: int, source: Source, chooser: random.Random) -> Spec:
    return {
        "type": "lesson",
        "kind": "absence",
        "title": f"lesson {number}: no {_phrase(source, 4, chooser)}",
        "body": _prose(source, chooser),
        "scope": {"terms": ["".join(chooser.sample(source.words, 3))]},
    }
