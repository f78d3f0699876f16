"""`find`, `gs` and `trace` against one scan by `rg -l`, without the keeper and with it."""

from collections.abc import Callable
from functools import partial
from statistics import geometric_mean

from benchkit.report import MB, BenchError, duration, progress
from benchkit.scale import asking, changes, keeper
from benchkit.scale.asking import Query
from benchkit.scale.stage import Stage, interleaved, show
from benchkit.tools import OURS

SCAN = "rg -l"
COMMANDS = ("find", "gs", "trace")


def measure(stage: Stage) -> None:
    box, queries = stage.ready(OURS), asking.everything(stage.asked)
    peers = {name: _time_peer(stage, name, queries) for name in stage.peers()}
    progress("timing queries without the keeper")
    times, scan = _time(stage, queries)
    _show("Without the keeper", times, scan, peers)

    pages = {query: query.ask(box).stdout for query in queries}
    require_paths(pages)

    with keeper.ours(box, stage.asked.scan) as pid:
        if pid is not None:
            progress("timing queries with the keeper")
            times, scan = _time(stage, asking.finds(stage.asked))
            _show("With the keeper", times, scan, {})
            require_same_pages(pages, {query: query.ask(box).stdout for query in queries})
            show([["Keeper", "MB"], ["memory at rest", f"{keeper.resident_bytes(pid) / MB:.1f}"]])
            changes.measure(stage, ", with the keeper")
    changes.measure(stage)


def require_paths(pages: dict[Query, str]) -> None:
    lost = [query.row for query, page in pages.items() if page.startswith("No path")]
    if lost:
        raise BenchError(f"no path was found for: {'; '.join(lost)}")


def require_same_pages(plain: dict[Query, str], kept: dict[Query, str]) -> None:
    differing = [query.row for query, page in plain.items() if kept[query] != page]
    if differing:
        raise BenchError(f"the page differs with the keeper for: {'; '.join(differing)}")


def _time(stage: Stage, queries: list[Query]) -> tuple[dict[Query, float], float]:
    jobs: dict[Query | str, Callable[[], float]] = {SCAN: stage.scanner()}
    jobs |= {query: partial(query.seconds, stage.box(OURS)) for query in queries}
    times = interleaved(jobs, stage.rounds)
    return {query: times[query] for query in queries}, times[SCAN]


def _time_peer(stage: Stage, name: str, queries: list[Query]) -> dict[Query, float]:
    """One run each, as a query takes seconds."""
    box = stage.ready(name)
    progress(f"{name}: timing queries")
    with keeper.of_peer(box, stage.asked.scan):
        return {query: query.seconds(box) for query in queries if query.arguments(box.tool)}


def _of(command: str, times: dict[Query, float]) -> dict[str, float]:
    return {query.row: seconds for query, seconds in times.items() if query.command == command}


def _with_summaries(times: dict[Query, float]) -> dict[str, float]:
    rows: dict[str, float] = {}
    for command in COMMANDS:
        if group := _of(command, times):
            rows |= group
            rows[f"{command}, geometric mean"] = geometric_mean(group.values())
            rows[f"{command}, slowest"] = max(group.values())
    return rows


def _show(
    title: str, ours: dict[Query, float], scan: float, peers: dict[str, dict[Query, float]]
) -> None:
    others = [_with_summaries(times) for times in peers.values()]
    rows = [
        [
            row,
            duration(seconds),
            f"{seconds / scan:.3f}",
            *(duration(other[row]) if row in other else "-" for other in others),
        ]
        for row, seconds in _with_summaries(ours).items()
    ]
    show([[title, OURS, f"/ {SCAN} ({duration(scan)})", *peers], *rows])
