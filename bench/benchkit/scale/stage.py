"""The settings of one run, and the sandboxes that its parts share."""

import os
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from typing import TypeVar

from benchkit import tools
from benchkit.report import progress, table
from benchkit.sandbox import Sandbox, sandbox
from benchkit.scale.workload import Workload
from benchkit.tools import OURS, RG, Tool

Row = TypeVar("Row")


class Stage(ExitStack):
    def __init__(
        self,
        corpus: Path,
        asked: Workload,
        ours: Tool,
        floor: Path | None,
        chosen: list[str] | None,
        rounds: int,
        index_rounds: int,
    ) -> None:
        super().__init__()
        self.corpus = corpus
        self.asked = asked
        self.ours = ours
        self.floor = floor
        self.rounds = rounds
        # Timings of a few milliseconds are the noisiest, and the cheapest to repeat.
        self.short_rounds = 3 * rounds
        self.index_rounds = index_rounds
        self.indexed: set[Sandbox] = set()
        self._chosen = chosen
        self._boxes: dict[str, Sandbox] = {}

    def peers(self, *needed: str) -> list[str]:
        """Those that `--tools` names, or without it those that a part is compared with."""
        names = needed if self._chosen is None else self._chosen
        return [name for name in names if name != OURS]

    def box(self, name: str) -> Sandbox:
        """The tool's copy of the corpus, made when it is first needed."""
        if name not in self._boxes:
            self._boxes[name] = self.new_box(self.ours if name == OURS else tools.load(name, None))
        return self._boxes[name]

    def new_box(self, tool: Tool) -> Sandbox:
        progress(f"{tool.name}: copying the corpus")
        box = self.enter_context(sandbox(tool))
        box.add_corpus(self.corpus)
        return box

    def ready(self, name: str) -> Sandbox:
        """The same as `box`, with an index."""
        box = self.box(name)
        if box.tool.index and box not in self.indexed:
            progress(f"{name}: indexing")
            box.run(*box.tool.index)
            box.stop()
            self.indexed.add(box)
        return box

    def scanner(self) -> Callable[[], float]:
        """Times the one `rg -l` scan that queries are compared with."""
        box = self.box(RG)
        return lambda: box.find([self.asked.scan]).seconds

    def sources(self) -> list[str]:
        return self.box(OURS).git("ls-files", "-z", "*.java").split("\0")[:-1]


def interleaved(jobs: Mapping[Row, Callable[[], float]], rounds: int) -> dict[Row, float]:
    """Median seconds of each job. They take turns, after one round that is not counted."""
    os.sync()
    samples = [[job() for job in jobs.values()] for _ in range(rounds + 1)][1:]
    return dict(zip(jobs, map(median, zip(*samples, strict=True)), strict=True))


def show(rows: list[list[str]]) -> None:
    print(table(rows), end="\n\n", flush=True)
