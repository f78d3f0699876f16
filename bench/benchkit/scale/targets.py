"""The targets, and whether the figures of one run meet them."""

from collections.abc import Mapping
from dataclasses import dataclass

from benchkit.report import table

MB = 1_000_000
# The most that a query may take, in scans by `rg -l`.
SCANS = {"find": 1 / 4, "gs": 1 / 3, "trace": 1.0}
SCANS_WITH_KEEPER = 1 / 15
SCANS_AFTER_EDIT = 1 / 2
# "Costs nothing" and "does not grow" allow this much for noise.
UNCHANGED = 1.25

PROMPT = "prompt"
NOTED_READ = "Read of a noted file"
PLAIN_READ = "Read of a file without notes"
HOOK_SPEED_UPS = {PROMPT: 50, NOTED_READ: 25, PLAIN_READ: 25}

# Median seconds by row.
Times = Mapping[str, float]


@dataclass(frozen=True)
class Verdict:
    target: str
    # None when it could not be measured, which does not count as holding.
    value: float | None
    limit: float
    at_least: bool = False

    @property
    def holds(self) -> bool:
        if self.value is None:
            return False
        return self.value >= self.limit if self.at_least else self.value <= self.limit


@dataclass(frozen=True)
class FirstIndex:
    seconds: float
    peak_bytes: float
    disk_bytes: float


@dataclass(frozen=True)
class Changes:
    """Seconds that `find` takes for one rare word, and the scan timed beside it."""

    scan: float
    at_rest: float
    after_edit: float
    after_commit: float
    after_checkout: float
    checkout_files: int


def first_index(ours: FirstIndex, floor_seconds: float) -> list[Verdict]:
    return [
        Verdict("first index / floor", ours.seconds / floor_seconds, 2),
        Verdict("first index, peak MB", ours.peak_bytes / MB, 400),
        Verdict("first index, MB on disk", ours.disk_bytes / MB, 120),
    ]


def queries(command: str, times: Times, scan: float) -> Verdict:
    """Judge the slowest query, so that a good mean cannot hide it."""
    return Verdict(f"slowest {command} / scan", max(times.values()) / scan, SCANS[command])


def kept_finds(scans: float | None) -> Verdict:
    return Verdict("slowest find / scan, with the keeper", scans, SCANS_WITH_KEEPER)


def keeper(times: Times, scan: float, resident_bytes: int, differing_pages: int) -> list[Verdict]:
    return [
        kept_finds(max(times.values()) / scan),
        Verdict("keeper at rest, MB", resident_bytes / MB, 100),
        Verdict("pages that differ with the keeper", differing_pages, 0),
    ]


def changes(taken: Changes, suffix: str = "") -> list[Verdict]:
    one_file = max(taken.after_edit - taken.at_rest, 0)
    its_files = taken.at_rest + taken.checkout_files * one_file
    return [
        Verdict(
            f"find after an edit / scan{suffix}", taken.after_edit / taken.scan, SCANS_AFTER_EDIT
        ),
        Verdict(
            f"find after a commit / at rest{suffix}", taken.after_commit / taken.at_rest, UNCHANGED
        ),
        Verdict(
            f"find after a checkout / {taken.checkout_files} edits{suffix}",
            taken.after_checkout / its_files,
            1,
        ),
    ]


def hooks_against_peer(ours: Times, peer: Times) -> list[Verdict]:
    return [
        Verdict(
            f"hook for a {hook}, 2.3.2 / ours", peer[hook] / ours[hook], speed_up, at_least=True
        )
        for hook, speed_up in HOOK_SPEED_UPS.items()
    ]


def hooks_under_load(plain: Times, many_notes: Times, cluttered: Times) -> list[Verdict]:
    return [
        Verdict("worst hook, many notes / few", _worst_ratio(many_notes, plain), 3),
        Verdict("worst hook, cluttered / clean", _worst_ratio(cluttered, plain), UNCHANGED),
    ]


def handshake(ours: float, codegraph: float) -> Verdict:
    return Verdict("MCP handshake, codegraph / ours", codegraph / ours, 30, at_least=True)


def index_growth(one: FirstIndex, many: FirstIndex, copies: int) -> list[Verdict]:
    return [
        Verdict(f"first index, {copies} copies / one", many.seconds / one.seconds, copies),
        Verdict(f"peak memory, {copies} copies / one", many.peak_bytes / one.peak_bytes, copies),
    ]


def find_growth(one: Times, many: Times, copies: int, is_kept: bool) -> Verdict:
    """Times are empty where no keeper started."""
    ratio = _worst_ratio(many, one) if one and many else None
    if is_kept:
        return Verdict(f"worst find, {copies} copies / one, with the keeper", ratio, 3)
    return Verdict(f"worst find, {copies} copies / one", ratio, copies)


def _worst_ratio(times: Times, base: Times) -> float:
    return max(times[row] / base[row] for row in base)


def render(verdicts: list[Verdict]) -> str:
    def row(verdict: Verdict) -> list[str]:
        limit = f"at {'least' if verdict.at_least else 'most'} {verdict.limit:.3g}"
        if verdict.value is None:
            return [verdict.target, "-", limit, "NOT MEASURED"]
        return [
            verdict.target,
            f"{verdict.value:.4g}",
            limit,
            "holds" if verdict.holds else "MISSED",
        ]

    return table([["Target", "measured", "limit", "verdict"], *map(row, verdicts)])
