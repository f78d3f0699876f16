"""`find`, `gs` and `trace` against one scan by `rg -l`, without the keeper and with it."""

from collections.abc import Callable
from functools import partial
from statistics import geometric_mean

from benchkit.report import duration, progress
from benchkit.scale import asking, changes, keeper, targets
from benchkit.scale.asking import Query
from benchkit.scale.stage import Stage, interleaved, show
from benchkit.scale.targets import Verdict
from benchkit.tools import OURS

SCAN = "rg -l"


def measure(stage: Stage) -> list[Verdict]:
    box, queries = stage.ready(OURS), asking.everything(stage.asked)
    peers = {name: _time_peer(stage, name, queries) for name in stage.peers()}
    progress("timing queries without the keeper")
    times, scan = _time(stage, queries)
    _show("Without the keeper", times, scan, peers)
    verdicts = [targets.queries(command, _of(command, times), scan) for command in targets.SCANS]

    pages = {query: query.ask(box).stdout for query in queries}
    lost = [query for query, page in pages.items() if page.startswith("No path")]
    verdicts.append(Verdict("traces that find no path", _count("no path", lost), 0))

    with keeper.ours(box, stage.asked.scan) as pid:
        if pid is None:
            verdicts.append(targets.kept_finds(None))
        else:
            progress("timing queries with the keeper")
            times, scan = _time(stage, asking.finds(stage.asked))
            _show("With the keeper", times, scan, {})
            differing = [query for query, page in pages.items() if query.ask(box).stdout != page]
            verdicts += targets.keeper(
                _of("find", times),
                scan,
                keeper.resident_bytes(pid),
                _count("another page with the keeper", differing),
            )
            verdicts += changes.measure(stage, ", with the keeper")
    return verdicts + changes.measure(stage)


def _time(stage: Stage, queries: list[Query]) -> tuple[dict[Query, float], float]:
    jobs: dict[Query | str, Callable[[], float]] = {SCAN: stage.scanner()}
    jobs |= {query: partial(query.seconds, stage.box(OURS)) for query in queries}
    times = interleaved(jobs, stage.rounds)
    return {query: times[query] for query in queries}, times[SCAN]


def _time_peer(stage: Stage, name: str, queries: list[Query]) -> dict[Query, float]:
    """One run each, as a query takes seconds and no target rests on it."""
    box = stage.ready(name)
    progress(f"{name}: timing queries")
    with keeper.of_peer(box, stage.asked.scan):
        return {query: query.seconds(box) for query in queries if query.arguments(box.tool)}


def _of(command: str, times: dict[Query, float]) -> dict[str, float]:
    return {query.row: seconds for query, seconds in times.items() if query.command == command}


def _count(fault: str, queries: list[Query]) -> int:
    for query in queries:
        progress(f"{fault}: {query.row}")
    return len(queries)


def _show(
    title: str, ours: dict[Query, float], scan: float, peers: dict[str, dict[Query, float]]
) -> None:
    def with_means(times: dict[Query, float]) -> dict[str, float]:
        rows: dict[str, float] = {}
        for command in targets.SCANS:
            if group := _of(command, times):
                rows |= {**group, f"{command}, geometric mean": geometric_mean(group.values())}
        return rows

    others = [with_means(times) for times in peers.values()]
    rows = [
        [
            row,
            duration(seconds),
            f"{seconds / scan:.3f}",
            *(duration(other[row]) if row in other else "-" for other in others),
        ]
        for row, seconds in with_means(ours).items()
    ]
    show([[title, OURS, f"/ {SCAN} ({duration(scan)})", *peers], *rows])
