"""Fits the weights by which the prompt hook tells a stated rule from a task."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from operator import itemgetter
from pathlib import Path

from benchkit import jsonl, obtain, questions

SETS = obtain.PROJECT / "bench"
USUAL_FEATURES = 20
MESSAGES = 150
# A feature must be this common, in at least two sets, so that no project's own words get a weight.
MIN_PROMPTS = 4
PENALTY = 0.6
STEPS = 200
RATE = 0.4
SMALLEST_WEIGHT = 0.08
BIAS = "(bias)"


@dataclass(frozen=True)
class Example:
    features: set[str]
    is_lasting: bool
    source: str


def weights_file(clones: list[Path]) -> str:
    """Commit messages and the prompts of the recall sets stand for tasks."""
    examples = []
    for file in sorted((SETS / "rules").glob("*.jsonl")):
        if file.stem != "held-out":
            rows = jsonl.read(file, itemgetter("prompt", "lasting"), "prompt and lasting")
            examples += [Example(features(text), lasts, file.stem) for _, (text, lasts) in rows]
    for name in ["scrapy", "fastify"]:
        prompts = jsonl.read(
            SETS / "recall" / name / "prompts.jsonl", itemgetter("prompt"), "prompt"
        )
        examples += [Example(features(text), False, name) for _, text in prompts]
    for clone in clones:
        log = questions.git(clone, "log", "--no-merges", f"-{MESSAGES}", "--format=%B%x00")
        messages = (questions.NOISE.sub("", it).strip() for it in log.split("\0"))
        examples += [Example(features(text), False, str(clone)) for text in messages if text]
    weights = fit(examples)
    lines = [f"{weights.pop(BIAS) * 100:.0f} {BIAS}"]
    for feature, weight in sorted(weights.items()):
        if abs(weight) >= SMALLEST_WEIGHT:
            lines.append(f"{weight * 100:.0f} {feature}")
    return "\n".join(lines) + "\n"


def features(prompt: str) -> set[str]:
    """As `src/session/capture/rules/tone.rs` makes them."""
    plain = re.sub("['\u2019]", "", "\n".join(prompt.lower().split("```")[::2]))
    tokens = ["^"]
    for line in plain.splitlines():
        if line.startswith((">", "\t", "  ")):
            continue
        for chunk in " it ".join(re.split('["“”]', line)[::2]).split():
            tokens += re.findall(r"\w+", chunk)
            if chunk.endswith("?"):
                tokens.append("?")
            elif chunk[-1] in ",;:!.—":
                tokens.append("|")
        if tokens[-1] != "|":
            tokens.append("|")
    return {*tokens, *map(" ".join, pairwise(tokens))}


def fit(examples: list[Example]) -> dict[str, float]:
    """Logistic regression with an L2 penalty, by AdaGrad over the whole set."""
    counts = Counter(feature for it in examples for feature in it.features)
    sources = defaultdict(set)
    for example in examples:
        for feature in example.features:
            sources[feature].add(example.source)
    common = {it for it in counts if counts[it] >= MIN_PROMPTS and len(sources[it]) > 1}
    rows = []
    for example in examples:
        scale = USUAL_FEATURES / max(len(example.features), USUAL_FEATURES)
        values = {BIAS: 1.0} | dict.fromkeys(sorted(example.features & common), scale)
        rows.append((values, example.is_lasting))
    weights = dict.fromkeys([BIAS, *common], 0.0)
    squares = dict.fromkeys(weights, 1e-9)
    for _ in range(STEPS):
        gradient = {feature: PENALTY * weight for feature, weight in weights.items()}
        for values, is_lasting in rows:
            odds = sum(weights[feature] * value for feature, value in values.items())
            error = 1 / (1 + math.exp(-odds)) - is_lasting
            for feature, value in values.items():
                gradient[feature] += error * value
        for feature, slope in gradient.items():
            squares[feature] += slope**2
            weights[feature] -= RATE * slope / math.sqrt(squares[feature])
    return weights
