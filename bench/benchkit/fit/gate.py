"""Fits the weights by which the prompt hook turns a note's signals into a chance."""

import json
import math
from dataclasses import dataclass
from operator import sub
from pathlib import Path

from benchkit import recall
from benchkit.fit import linear
from benchkit.report import BenchError, table
from benchkit.sandbox import sandbox
from benchkit.tools import Tool

PENALTY = 1.0
STEPS = 30
# Far from the minimum a whole step of Newton's method can overshoot.
LONGEST_STEP = 1.5


@dataclass(frozen=True)
class Example:
    """One note against one prompt."""

    signals: dict[str, float]
    is_relevant: bool


def measure(tool: Tool, sets: list[tuple[Path, Path]]) -> None:
    """Print the weights as fitted on all the sets, and on each alone."""
    examples = {folder.name: _examples(tool, folder, corpus) for folder, corpus in sets}
    fits = {"all": fit([it for group in examples.values() for it in group])}
    fits |= {name: fit(group) for name, group in examples.items()}
    rows = [[name, *(f"{it:.2f}" for it in weights.values())] for name, weights in fits.items()]
    print(table([["", *fits["all"]], *rows]))


def fit(examples: list[Example]) -> dict[str, float]:
    """Logistic regression with an L2 penalty on all but the bias."""
    if len({it.is_relevant for it in examples}) < 2:
        raise BenchError("a fit needs notes that are relevant and notes that are not")
    names = list(examples[0].signals)
    rows = [[1.0, *(it.signals[name] for name in names)] for it in examples]
    columns = list(zip(*rows, strict=True))
    weights = [0.0] * len(columns)
    for _ in range(STEPS):
        chances = [1 / (1 + math.exp(-linear.dot(row, weights))) for row in rows]
        errors = [chance - it.is_relevant for chance, it in zip(chances, examples, strict=True)]
        gradient = [linear.dot(column, errors) for column in columns]
        for at in range(1, len(weights)):
            gradient[at] += PENALTY * weights[at]
        hessian = linear.gram(columns, [chance * (1 - chance) for chance in chances])
        step = linear.solve(hessian, gradient, PENALTY)
        scale = LONGEST_STEP / max(LONGEST_STEP, *map(abs, step))
        weights = list(map(sub, weights, (scale * part for part in step)))
    return dict(zip(["bias", *names], weights, strict=True))


def _examples(tool: Tool, folder: Path, corpus: Path) -> list[Example]:
    labelled = recall.with_messages(recall.load_set(folder), corpus)
    examples = []
    with sandbox(tool) as box:
        recall.set_up(box, corpus, labelled)
        for prompt in labelled.prompts:
            page = box.run("kb", "search", "--hook", "--explain", "--json", "--", prompt.prompt)
            relevant = [it for it in labelled.notes if it.title in prompt.relevant]
            for note in json.loads(page.stdout)["notes"]:
                is_relevant = any(it.id_in(note["id"]) for it in relevant)
                examples.append(Example(note["signals"], is_relevant))
    return examples
