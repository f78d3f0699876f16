"""The first index and `find` on many copies of the corpus, against one."""

from contextlib import ExitStack
from functools import partial

from benchkit.report import duration, progress
from benchkit.sandbox import Sandbox, copy_tree, sandbox
from benchkit.scale import asking, index, keeper
from benchkit.scale.stage import Stage, interleaved, show

COPIES = 10
ONE = "one copy"
MANY = f"{COPIES} copies"


def measure(stage: Stage) -> None:
    with sandbox(stage.ours) as one, sandbox(stage.ours) as many, ExitStack() as keepers:
        boxes = {ONE: _filled(stage, one, 1), MANY: _filled(stage, many, COPIES)}
        builds = {
            name: index.middle([index.build(box) for _ in range(stage.index_rounds)])
            for name, box in boxes.items()
        }
        index.show_builds(builds, ONE)

        _time_finds(stage, boxes, "Without the keeper")
        pids = [keepers.enter_context(keeper.ours(box, stage.asked.scan)) for box in (one, many)]
        if all(pids):
            _time_finds(stage, boxes, "With the keeper")


def _filled(stage: Stage, box: Sandbox, copies: int) -> Sandbox:
    progress(f"making a tree of {copies} x the corpus")
    # Not hard links, for which a keeper does not vouch.
    for number in range(copies):
        copy_tree(stage.corpus, box.repo / f"copy{number}")
    box.commit(".")
    return box


def _time_finds(stage: Stage, boxes: dict[str, Sandbox], title: str) -> None:
    queries = asking.finds(stage.asked)
    jobs = {
        (name, query.row): partial(query.seconds, box)
        for query in queries
        for name, box in boxes.items()
    }
    times = interleaved(jobs, stage.rounds)
    one, many = ({query.row: times[name, query.row] for query in queries} for name in boxes)
    rows = [[r, duration(one[r]), duration(many[r]), f"{many[r] / one[r]:.2f}"] for r in one]
    highest = max(many[row] / one[row] for row in one)
    show([[title, ONE, MANY, "ratio"], *rows, ["find, highest ratio", "-", "-", f"{highest:.2f}"]])
