"""Gather the candidates, fit, and print the scores and the weights."""

import re
from statistics import fmean

from benchkit import ranking
from benchkit.fit import candidates, present
from benchkit.fit.candidates import Result, Signals
from benchkit.fit.folds import DECIMALS, Fitter
from benchkit.fit.sources import Source
from benchkit.report import BenchError, progress, table
from benchkit.tools import Tool

METRICS = ("hit@1", "recall@5", "MRR")


def run(tool: Tool, sources: list[Source], fixed: list[str], penalty: float) -> None:
    results = {source.name: candidates.collect(tool, source) for source in sources}
    print(render(results, fixed, penalty))


def render(results: dict[str, list[Result]], fixed: list[str], penalty: float) -> str:
    everything = [result for group in results.values() for result in group]
    weights = present.weights(everything)
    names = next(list(it.candidates[0].signals) for it in everything if it.candidates)
    for name in fixed:
        if name not in names:
            raise BenchError(f"{name} is no signal; give --fixed some of {','.join(names)}")
    fitter = Fitter(weights, [name for name in weights if name not in fixed], penalty)
    folds = fitter.leave_each_out(results)
    progress("fitting on all")
    fitted = fitter.fit(everything)
    parts = [
        f"Each repository is scored with weights refitted without it. Penalty: {penalty:g}.",
        _scores(fitter, results, folds),
        _weights(fitter, names, fitted, list(folds.values())),
        "Fitted on all, by their names in the source:",
        "\n".join(f"    {_snake_case(name)}: {_number(fitted[name])}," for name in fitter.free),
    ]
    return "\n\n".join(parts)


def _scores(fitter: Fitter, results: dict[str, list[Result]], folds: dict[str, Signals]) -> str:
    rows = [["", "questions"]]
    for label in ("present", "refitted"):
        rows[0] += [f"{label} {METRICS[0]}", *METRICS[1:]]
    for mode in ranking.MODES:
        scores = []
        total = 0
        for name, group in results.items():
            asked = [result for result in group if result.mode == mode]
            before = [[it.path for it in result.candidates] + result.unread for result in asked]
            after = [fitter.rerank(result, folds[name]) for result in asked]
            scores.append(_means(asked, before) + _means(asked, after))
            total += len(asked)
            rows.append(_row(f"{mode}: {name}", len(asked), scores[-1]))
        means = [fmean(column) for column in zip(*scores, strict=True)]
        rows.append(_row(f"{mode}: mean", total, means))
    return table(rows)


def _means(results: list[Result], rankings: list[list[str]]) -> list[float]:
    scores = [
        ranking.metrics(ranked, result.gold)
        for result, ranked in zip(results, rankings, strict=True)
    ]
    return [fmean(score[metric] for score in scores) for metric in METRICS]


def _row(label: str, questions: int, scores: list[float]) -> list[str]:
    return [label, str(questions), *(f"{score:.3f}" for score in scores)]


def _weights(fitter: Fitter, names: list[str], fitted: Signals, folds: list[Signals]) -> str:
    rows = [["Signal", "present", "fitted on all", "with one left out"]]
    for name in names:
        if name in fitter.free:
            each = [fold[name] for fold in folds]
            spread = f"{_number(min(each))} to {_number(max(each))}"
            rows.append([name, _number(fitter.present[name]), _number(fitted[name]), spread])
        elif name in fitter.present:
            rows.append([name, _number(fitter.present[name]), "fixed", "-"])
        else:
            rows.append([name, "-", "never varies", "-"])
    return table(rows)


def _number(weight: float) -> str:
    return f"{weight:z.{DECIMALS}f}"


def _snake_case(name: str) -> str:
    return re.sub(r"([A-Z])", r"_\1", name).lower()
