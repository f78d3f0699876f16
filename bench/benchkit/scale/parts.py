"""Run the chosen parts, each of which prints its own tables."""

import os
from collections.abc import Callable

from benchkit.report import hardware
from benchkit.scale import growth, hooks, index, mcp, notebook, queries, worktree
from benchkit.scale.stage import Stage

# In the order in which they run: `hooks` leaves notes in the sandboxes that the others share.
ALL: dict[str, Callable[[Stage], None]] = {
    "index": index.measure,
    "worktree": worktree.measure,
    "queries": queries.measure,
    "mcp": mcp.measure,
    "hooks": hooks.measure,
    "notebook": notebook.measure,
    "growth": growth.measure,
}
USUAL = [name for name in ALL if name not in ("notebook", "growth")]


def measure(stage: Stage, names: list[str]) -> None:
    print(
        f"{stage.corpus.resolve().name}; {hardware()}; load {os.getloadavg()[0]:.1f} at the start"
    )
    print(f"Medians. Rounds: {stage.rounds} of queries, {stage.index_rounds} of the first index.\n")
    for name in names:
        ALL[name](stage)
