"""Source files and places in them, counted as language servers count."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

SKIPPED_FOLDERS = {"node_modules", "vendor"}
TEST_PATH = re.compile(
    r"(^|[/_-])(tests?|testdata|fixtures|mocks)_*/"
    r"|(^|/)(test_[^/]*|tests?\.py|conftest\.py)$"
    r"|[._](test|test-d|spec)\.\w+$"
)


class Place(NamedTuple):
    """Where a name starts: lines from 1, columns from 0 in UTF-16 units."""

    path: str
    line: int
    column: int


class Name(NamedTuple):
    text: str
    place: Place


@dataclass(frozen=True)
class Outline:
    """What the oracle needs from one file. Definitions are qualified with dots."""

    definitions: list[Name]
    calls: list[Name]


class Source:
    """A file's text, in which an index is a UTF-16 offset."""

    def __init__(self, path: str, content: bytes) -> None:
        self.path = path
        text = content.decode("utf-8-sig", errors="replace")
        self.text = re.sub("[\U00010000-\U0010ffff]", "__", text)
        self._starts = [0, *(match.end() for match in re.finditer("\n", self.text))]

    def place(self, offset: int) -> Place:
        line = bisect_right(self._starts, offset)
        return Place(self.path, line, offset - self._starts[line - 1])

    def offset(self, line: int, column: int) -> int:
        return self._starts[line - 1] + column


def blank(text: str) -> str:
    """Hide a comment or string from the patterns that look for calls, without moving anything."""
    return " " * len(text)


def files(root: Path, suffixes: tuple[str, ...]) -> list[str]:
    found = (path for path in root.rglob("*") if path.suffix in suffixes and path.is_file())
    return sorted(
        path.as_posix()
        for path in (path.relative_to(root) for path in found if not path.is_symlink())
        if not any(part in SKIPPED_FOLDERS or part.startswith(".") for part in path.parts)
    )


def is_test(path: str) -> bool:
    return TEST_PATH.search(path) is not None
