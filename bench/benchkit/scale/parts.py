"""Run the chosen parts, and print the verdict on every target."""

import os
from collections.abc import Callable

from benchkit.report import hardware
from benchkit.scale import growth, hooks, index, mcp, queries, targets
from benchkit.scale.stage import Stage
from benchkit.scale.targets import Verdict

# In the order in which they run: `hooks` leaves notes in the sandboxes that the others share.
ALL: dict[str, Callable[[Stage], list[Verdict]]] = {
    "index": index.measure,
    "queries": queries.measure,
    "mcp": mcp.measure,
    "hooks": hooks.measure,
    "growth": growth.measure,
}
USUAL = [name for name in ALL if name != "growth"]


def measure(stage: Stage, names: list[str]) -> bool:
    """Print the tables, and return whether every target holds."""
    print(
        f"{stage.corpus.resolve().name}; {hardware()}; load {os.getloadavg()[0]:.1f} at the start"
    )
    print(f"Medians. Rounds: {stage.rounds} of queries, {stage.index_rounds} of the first index.\n")
    verdicts = [verdict for name in names for verdict in ALL[name](stage)]
    if verdicts:
        print(targets.render(verdicts))
    return all(verdict.holds for verdict in verdicts)
