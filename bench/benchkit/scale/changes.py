"""The first `find` after an edit, a commit and a checkout."""

import random
import re
from statistics import median

from benchkit.report import duration, progress
from benchkit.sandbox import Sandbox
from benchkit.scale import targets
from benchkit.scale.asking import Query
from benchkit.scale.stage import Stage, show
from benchkit.scale.targets import Changes, Verdict
from benchkit.speed import new_word
from benchkit.tools import OURS

CHECKOUT_FILES = 50


def measure(stage: Stage, suffix: str = "") -> list[Verdict]:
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

    scanned, rest, edit, commit, checkout = map(median, zip(*samples, strict=True))
    rows = {
        "at rest": rest,
        "after a one-file edit": edit,
        "after an empty commit": commit,
        f"after a checkout of {count} files": checkout,
    }
    header = [f"find of a new word{suffix}", OURS, f"/ rg -l ({duration(scanned)})"]
    show([header, *([row, duration(s), f"{s / scanned:.3f}"] for row, s in rows.items())])
    return targets.changes(Changes(scanned, rest, edit, commit, checkout, count), suffix)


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
