"""The first `find` after an edit, a commit and a checkout."""

import random
import re
from dataclasses import dataclass
from statistics import median

from benchkit.report import duration, progress
from benchkit.sandbox import Sandbox
from benchkit.scale.asking import Query
from benchkit.scale.stage import Stage, show
from benchkit.speed import new_word
from benchkit.tools import OURS

CHECKOUT_FILES = 50


@dataclass(frozen=True)
class Changes:
    """Seconds that `find` takes for one rare word, and the scan timed beside it."""

    scan: float
    at_rest: float
    after_edit: float
    after_commit: float
    after_checkout: float


def measure(stage: Stage, suffix: str = "") -> None:
    progress(f"timing changes{suffix}")
    box, scan, sources = stage.box(OURS), stage.scanner(), stage.sources()
    count, chooser = min(CHECKOUT_FILES, len(sources)), random.Random(1)
    base = box.git("rev-parse", "HEAD").strip()
    samples = []
    for _ in range(stage.rounds):
        _settle(stage)
        query = _append_class(box, stage.asked.edited)
        after_edit = query.seconds(box)
        at_rest = median(query.seconds(box) for _ in range(3))
        box.git("commit", "--quiet", "--allow-empty", "--message", "Nothing")
        after_commit = query.seconds(box)
        box.git("reset", "--quiet", "--hard", base)
        after_checkout = _after_checkout(stage, chooser.sample(sources, count))
        samples.append((scan(), at_rest, after_edit, after_commit, after_checkout))
    _settle(stage)
    show(rows(Changes(*map(median, zip(*samples, strict=True))), count, suffix))


def rows(taken: Changes, files: int, suffix: str) -> list[list[str]]:
    times = {
        "at rest": taken.at_rest,
        "after a one-file edit": taken.after_edit,
        "after an empty commit": taken.after_commit,
        f"after a checkout of {files} files": taken.after_checkout,
    }
    scan = f"/ rg -l ({duration(taken.scan)})"
    found = [[f"find of a new word{suffix}", OURS, scan, "/ at rest", f"/ {files} edits"]]
    for row, seconds in times.items():
        ratios = [f"{seconds / taken.scan:.3f}", f"{seconds / taken.at_rest:.2f}"]
        found.append([row, duration(seconds), *ratios, "-"])
    one_edit = max(taken.after_edit - taken.at_rest, 0)
    as_edits = taken.at_rest + files * one_edit
    found[-1][-1] = f"{taken.after_checkout / as_edits:.2f}"
    return found


def _after_checkout(stage: Stage, files: list[str]) -> float:
    """Switch to a new branch on which the files differ, time `find`, and switch back."""
    box, branch = stage.box(OURS), new_word()
    box.git("checkout", "--quiet", "-b", branch)
    query, *_ = [_append_class(box, file) for file in files]
    box.git("commit", "--quiet", "--all", "--message", "Change some files")
    box.git("checkout", "--quiet", "-")
    _settle(stage)
    box.git("checkout", "--quiet", branch)
    seconds = query.seconds(box)
    box.git("checkout", "--quiet", "-")
    return seconds


def _append_class(box: Sandbox, file: str) -> Query:
    """Returns the query that only an index which has seen the edit can answer."""
    word = new_word()
    with (box.repo / file).open("a") as source:
        source.write(f"\nclass {word} {{}}\n")
    return Query("find", (word,), re.escape(file))


def _settle(stage: Stage) -> None:
    """Let the index catch up, so that the next timing pays for its own change only."""
    stage.box(OURS).find([stage.asked.scan])
