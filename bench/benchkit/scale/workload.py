"""What is asked of a corpus."""

import json
from dataclasses import dataclass
from pathlib import Path

from benchkit import obtain
from benchkit.report import BenchError

OPENJDK = obtain.PROJECT / "bench" / "scale" / "openjdk.json"


@dataclass(frozen=True)
class Workload:
    # A rare word, because `rg -l` stops reading a file at its first match.
    scan: str
    find: list[str]
    gs: list[str]
    trace: list[str]
    edited: str


def load(path: Path, corpus: Path) -> Workload:
    try:
        asked = Workload(**json.loads(path.read_bytes()))
        missing = [file for file in [*asked.gs, asked.edited] if not (corpus / file).is_file()]
    except (TypeError, ValueError) as error:
        raise BenchError(f"{path}: need JSON with scan, find, gs, trace and edited") from error
    if not (asked.find and asked.gs and asked.trace):
        raise BenchError(f"{path}: find, gs and trace each need a query")
    if missing:
        raise BenchError(f"{corpus} has no {missing[0]}; pass its own queries with --queries")
    return asked
