"""What history adds to the ranking: the same questions on the same tree, with and without it."""

from statistics import fmean

from benchkit import ranking
from benchkit.fit import candidates
from benchkit.fit.candidates import Result
from benchkit.fit.sources import Source
from benchkit.report import table
from benchkit.sandbox import sandbox
from benchkit.tools import Tool

METRICS = ("hit@1", "recall@5", "MRR")


def measure(tool: Tool, sources: list[Source]) -> None:
    results = {}
    for source in sources:
        with sandbox(tool) as full, sandbox(tool) as bare:
            source.check_out(full)
            bare.add_corpus(full.repo)
            results[source.name] = [candidates.ask_all(box, source) for box in (bare, full)]
    print(render(results))


def render(results: dict[str, list[list[Result]]]) -> str:
    """Each repository has its results without history, and then with it."""
    rows = [["", "questions", *(f"{it} {arm}" for it in METRICS for arm in ("without", "with"))]]
    for mode in ranking.MODES:
        all_scores = []
        for name, arms in results.items():
            asked = [[it for it in arm if it.mode == mode] for arm in arms]
            scores = [_mean(arm, metric) for metric in METRICS for arm in asked]
            all_scores.append(scores)
            rows.append([f"{mode}: {name}", str(len(asked[0])), *(f"{it:.3f}" for it in scores)])
        means = [fmean(column) for column in zip(*all_scores, strict=True)]
        rows.append([f"{mode}: mean", "", *(f"{it:.3f}" for it in means)])
    return table(rows)


def _mean(results: list[Result], metric: str) -> float:
    return fmean(
        ranking.metrics([file.path for file in it.candidates] + it.unread, it.gold)[metric]
        for it in results
    )
