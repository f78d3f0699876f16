"""Files with one JSON object a line."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from benchkit.report import BenchError

T = TypeVar("T")


def read(path: Path, build: Callable[[Any], T], fields: str) -> Iterator[tuple[str, T]]:
    """What `build` makes of each row, after the row's place for use in error messages."""
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        if not line.strip():
            continue
        try:
            built = build(json.loads(line))
        except (KeyError, TypeError, ValueError) as error:
            raise BenchError(f"{path}:{number}: need JSON with {fields}") from error
        yield f"{path}:{number}", built
