"""Ask `find` each question, and keep the files that its second pass weighed."""

import json
from dataclasses import dataclass

from benchkit.fit.sources import Source
from benchkit.ranking import MODES
from benchkit.report import BenchError, progress
from benchkit.sandbox import Sandbox, sandbox
from benchkit.tools import Tool

# Most queries have fewer candidates, and each further file on a page takes time.
FIRST_PAGE_FILES = 40

# A value or a weight for each signal, by its name in the JSON.
Signals = dict[str, float]


@dataclass(frozen=True)
class Candidate:
    path: str
    score: float
    # As measured, before any weight.
    signals: Signals

    def total(self, weights: Signals) -> float:
        return sum(weight * self.signals[name] for name, weight in weights.items())


@dataclass(frozen=True)
class Result:
    """One question asked in one mode. The files are in the order that `find` gave them."""

    mode: str
    gold: list[str]
    candidates: list[Candidate]
    # The files that follow the candidates whatever the weights are.
    unread: list[str]


def collect(tool: Tool, source: Source) -> list[Result]:
    with sandbox(tool) as box:
        source.check_out(box)
        return ask_all(box, source)


def ask_all(box: Sandbox, source: Source) -> list[Result]:
    progress(f"{source.name}: asking {len(source.questions)} questions")
    box.run(*box.tool.index)
    return [
        _ask(box, question.query(mode), mode, question.gold)
        for mode in MODES
        for question in source.questions
    ]


def _ask(box: Sandbox, query: list[str], mode: str, gold: list[str]) -> Result:
    """Lengthen the page until it reaches past the last candidate."""
    files = FIRST_PAGE_FILES
    while True:
        output = box.run("find", "--json", "--via", "--max", str(files), "--", *query).stdout
        result = parse(output, mode, gold)
        if len(result.candidates) < files:
            return result
        files *= 2


def parse(output: str, mode: str, gold: list[str]) -> Result:
    candidates = []
    unread = []
    try:
        for row in json.loads(output)["ranked"]:
            if "signals" in row:
                signals = {name: float(value) for name, value in row["signals"].items()}
                candidates.append(Candidate(row["path"], row["score"], signals))
            else:
                unread.append(row["path"])
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise BenchError(f"`find --json --via` printed no signals: {output[:200]!r}") from error
    return Result(mode, gold, candidates, unread)
