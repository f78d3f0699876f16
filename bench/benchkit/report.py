"""What a run says: results go to stdout, progress and errors to stderr."""

import os
import platform
import re
import sys
from collections.abc import Sequence
from pathlib import Path

MB = 1_000_000


class BenchError(Exception):
    """A reason the measure cannot go on, worded for the person running it."""


def progress(message: str) -> None:
    print(f"bench: {message}", file=sys.stderr, flush=True)


def table(rows: Sequence[Sequence[str]]) -> str:
    """Align the rows, header first, as Markdown that also reads well in a terminal."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]

    def line(row: Sequence[str]) -> str:
        cells = [row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]
        return f"| {' | '.join(cells)} |"

    return "\n".join(map(line, [rows[0], rule, *rows[1:]]))


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms" if seconds < 1 else f"{seconds:.2f} s"


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = cpuinfo.exists() and re.search(r"^model name\s*: (.+)", cpuinfo.read_text(), re.M)
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    cpu = model[1] if model else platform.machine()
    return f"{cpu}, {cores} cores, {memory:.0f} GiB, {platform.system()}"


def share(flags: list[bool]) -> str:
    if not flags:
        return "-"
    return f"{sum(flags)} of {len(flags)} ({sum(flags) / len(flags):.0%})"
