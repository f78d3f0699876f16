"""Wall time of whole commands on Django's source, as ratios between tools in one run."""

import os
import random
import re
import string
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from statistics import geometric_mean, median

from benchkit import obtain
from benchkit.report import BenchError, duration, hardware, progress, table
from benchkit.sandbox import Outcome, Sandbox, sandbox
from benchkit.tools import OURS, RG, Tool

QUERIES = [
    "get_object_or_404",
    "CsrfViewMiddleware process_view",
    "migration autodetector rename",
    "QuerySet bulk_create batch_size ignore_conflicts",
    "password reset token generator timeout",
]
# Any source file counts as an answer here. Whether it is the right one is the `find` measure's job.
SOURCE_FILE = r"django/\S+\.py"
SUBJECT = "django/db/models/query.py"
SUBJECT_SYMBOL = "QuerySet"

FIRST_INDEX = "first index"
FINDS = [f"find {query}" for query in QUERIES]
FIND_MEAN = "find, geometric mean"
FIND_LOWEST = "find, lowest ratio"
AFTER_EDIT = "find after a one-file edit"
OUTLINE = f"gs {SUBJECT}"

# Fast tools repeat their turn for this long, because short timings are the noisiest.
TURN_SECONDS = 0.5
EDITS_PER_ROUND = 3

# Median seconds by tool, then by row.
Times = dict[str, dict[str, float]]


def measure(tools: list[Tool], rounds: int, index_rounds: int) -> None:
    corpus = obtain.source(obtain.DJANGO_5_0)
    load = os.getloadavg()[0]
    samples: dict[str, dict[str, list[float]]] = {tool.name: defaultdict(list) for tool in tools}
    with ExitStack() as stack:
        boxes = [stack.enter_context(sandbox(tool)) for tool in tools]
        versions = [box.run("--version").stdout.partition("\n")[0] for box in boxes]
        progress("copying the corpus")
        for box in boxes:
            box.add_corpus(corpus)
        # The peers' indexes trail an edit by design, so only these two can answer after one.
        live = [box for box in boxes if box.tool.name in (OURS, RG)]
        phases = [
            ("first index", _index_turn, [box for box in boxes if box.tool.index], index_rounds),
            ("queries", _query_turn, boxes, rounds),
            ("edits", _edit_turn, live, rounds),
        ]
        for label, turn, players, count in phases:
            progress(f"timing {label}")
            for box in players * count:
                for row, seconds in turn(box):
                    samples[box.tool.name][row].append(seconds)
                box.stop()

    times = {
        name: {row: median(values) for row, values in rows.items()}
        for name, rows in samples.items()
    }
    print(f"Django {obtain.DJANGO_5_0.version}; {hardware()}; load {load:.1f} at the start")
    print("; ".join(f"{tool.name}: {v}" for tool, v in zip(tools, versions, strict=True)))
    print(f"Medians. Rounds: {rounds} of queries, {index_rounds} of the first index.\n")
    print(render(times))


def _index_turn(box: Sandbox) -> Iterator[tuple[str, float]]:
    box.forget_index()
    os.sync()  # Otherwise the corpus is still being written out while the clock runs.
    yield FIRST_INDEX, box.run(*box.tool.index).seconds
    os.sync()


def _query_turn(box: Sandbox) -> Iterator[tuple[str, float]]:
    _warm_up(box)
    deadline = time.monotonic() + TURN_SECONDS
    while time.monotonic() < deadline:
        for row, query in zip(FINDS, QUERIES, strict=True):
            yield row, answered(box, row, box.find(query.split()), SOURCE_FILE)
        if box.tool.outline:
            outcome = box.run(*box.tool.outline, SUBJECT)
            yield OUTLINE, answered(box, OUTLINE, outcome, SUBJECT_SYMBOL)


def _edit_turn(box: Sandbox) -> Iterator[tuple[str, float]]:
    _warm_up(box)
    for _ in range(EDITS_PER_ROUND):
        word = new_word()
        with (box.repo / SUBJECT).open("a") as file:
            file.write(f"\n\ndef {word}():\n    pass\n")
        yield AFTER_EDIT, answered(box, AFTER_EDIT, box.find([word]), SUBJECT)


def new_word() -> str:
    """A word never seen before, so that an answer from a stale index cannot pass."""
    return "".join(random.choices(string.ascii_lowercase, k=12))


def _warm_up(box: Sandbox) -> None:
    """Fill the caches, and let the tool start its background process and come to rest."""
    box.find([SUBJECT_SYMBOL])
    time.sleep(box.tool.settle_seconds)


def answered(box: Sandbox, row: str, outcome: Outcome, pattern: str) -> float:
    if not re.search(pattern, outcome.stdout):
        raise BenchError(
            f"{box.tool.name}: the answer to `{row}` lacks {pattern}\n{outcome.stdout[:500]}"
        )
    return outcome.seconds


def render(times: Times) -> str:
    columns = {
        name: {**rows, FIND_MEAN: geometric_mean(rows[row] for row in FINDS)}
        for name, rows in times.items()
    }
    peers = [name for name in columns if name != OURS and OURS in columns]

    def taken(name: str, row: str) -> str:
        return duration(columns[name][row]) if row in columns[name] else "-"

    def ratio(peer: str, row: str) -> str:
        return f"{columns[peer][row] / columns[OURS][row]:.2f}" if row in columns[peer] else "-"

    rows = [["", *columns, *(f"{peer} / {OURS}" for peer in peers)]]
    rows += [
        [row, *(taken(name, row) for name in columns), *(ratio(peer, row) for peer in peers)]
        for row in [FIRST_INDEX, *FINDS, FIND_MEAN, AFTER_EDIT, OUTLINE]
    ]
    if peers:
        # A good mean can hide one slow query.
        lowest = [min(times[peer][row] / times[OURS][row] for row in FINDS) for peer in peers]
        rows.append([FIND_LOWEST, *["-"] * len(columns), *(f"{it:.2f}" for it in lowest)])
    return table(rows)
