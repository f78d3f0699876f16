"""The first query in a new worktree, against the first index of its sibling."""

import os
from statistics import median

from benchkit.report import BenchError, duration, progress
from benchkit.scale import index
from benchkit.scale.stage import Stage, show
from benchkit.tools import OURS


def measure(stage: Stage) -> None:
    box = stage.box(OURS)
    first_index = index.build(box).seconds
    stage.indexed.add(box)
    progress("timing a new worktree")
    first_query = median(_first_query(stage) for _ in range(stage.index_rounds))
    ratio = f"{first_query / first_index:.3f}"
    heading = ["A new worktree", OURS, f"/ first index ({duration(first_index)})"]
    show([heading, ["first find", duration(first_query), ratio]])


def _first_query(stage: Stage) -> float:
    box = stage.box(OURS)
    folder = str(box.repo.with_name("worktree"))
    box.git("worktree", "add", "--quiet", "--detach", folder)
    os.sync()
    answer = box.run("find", stage.asked.scan, "--root", folder)
    box.git("worktree", "remove", "--force", folder)
    if answer.stdout != box.find([stage.asked.scan]).stdout:
        raise BenchError("a new worktree answers otherwise than its sibling")
    return answer.seconds
