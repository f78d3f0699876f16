"""Caller quality: how well the callers a tool shows agree with a type checker's."""

import json
import random
from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from benchkit import shown
from benchkit.oracle.truth import Lines, Symbol, Truth
from benchkit.report import progress, table
from benchkit.sandbox import sandbox
from benchkit.shown import Caller, Shown
from benchkit.tools import OURS, Tool


class Unit(StrEnum):
    FILE = "file"
    LINE = "line"


class Verdict(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    UNDECIDED = "undecided"
    MISSED = "missed"


@dataclass(frozen=True)
class Finding:
    """One caller of one symbol, shown or true or both."""

    symbol: Symbol
    caller: Caller
    verdict: Verdict


@dataclass(frozen=True)
class Score:
    """A share is None when there is nothing to take a share of."""

    true: int
    precision: float | None
    coverage: float | None
    unmarked_coverage: float | None
    guess_precision: float | None
    undecided: int


Results = dict[tuple[str, Unit], list[Finding]]


def sample(truth: Truth, size: int, seed: int) -> list[Symbol]:
    drawn = random.Random(seed).sample(truth.symbols, min(size, len(truth.symbols)))
    return sorted(drawn, key=lambda symbol: (symbol.path, symbol.lines))


def measure(tools: list[Tool], truth: Truth, symbols: list[Symbol], corpus: Path) -> Results:
    """Print the table, and return the findings behind it."""
    results: Results = {}
    notes = []
    for tool in tools:
        with sandbox(tool) as box:
            progress(f"{tool.name}: indexing")
            box.add_corpus(corpus)
            box.run(*tool.index)
            progress(f"{tool.name}: callers of {len(symbols)} symbols")
            answers = shown.ask(box, symbols)
        for unit in list(Unit) if tool.name == OURS else [Unit.FILE]:
            results[tool.name, unit] = [
                finding
                for symbol, answer in zip(symbols, answers, strict=True)
                for finding in judge(truth, symbol, answer, unit)
            ]
        if unnamed := sum(answer.unnamed for answer in answers):
            notes.append(f"{tool.name} counted {unnamed} more calling files without naming them.")
    called = sum(bool(symbol.callers) for symbol in symbols)
    print(
        f"{corpus.resolve().name}, by {truth.oracle}: {len(symbols)} of {len(truth.symbols)} "
        f"symbols sampled, {called} of them with a caller.\n"
    )
    print(_table(results, len(symbols)), *notes, sep="\n\n")
    return results


def judge(truth: Truth, symbol: Symbol, answer: Shown, unit: Unit) -> list[Finding]:
    def key(path: str, line: int | None) -> tuple[str, int | None]:
        return path, line if unit is Unit.LINE else None

    def keys(lines: Lines) -> set[tuple[str, int | None]]:
        return {key(path, line) for path in lines for line in lines[path]}

    true, unresolved = keys(symbol.callers), keys(truth.unresolved.get(symbol.bare_name, {}))
    # One unmarked caller in a file, or on a line, makes the whole claim unmarked.
    claims: dict[tuple[str, int | None], bool] = {}
    for caller in answer.callers:
        at = key(caller.path, caller.line)
        claims[at] = caller.guess and claims.get(at, True)

    findings = []
    for at in sorted(true | set(claims)):
        if at in true:
            verdict = Verdict.RIGHT if at in claims else Verdict.MISSED
        elif at in unresolved or at[0] not in truth.files:
            verdict = Verdict.UNDECIDED
        else:
            verdict = Verdict.WRONG
        findings.append(Finding(symbol, Caller(*at, claims.get(at, False)), verdict))
    return findings


def score(findings: list[Finding]) -> Score:
    def share(part: int, whole: int) -> float | None:
        return part / whole if whole else None

    plain = Counter(finding.verdict for finding in findings if not finding.caller.guess)
    guessed = Counter(finding.verdict for finding in findings if finding.caller.guess)
    right = plain[Verdict.RIGHT] + guessed[Verdict.RIGHT]
    true = right + plain[Verdict.MISSED]
    return Score(
        true,
        share(plain[Verdict.RIGHT], plain[Verdict.RIGHT] + plain[Verdict.WRONG]),
        share(right, true),
        share(plain[Verdict.RIGHT], true),
        share(guessed[Verdict.RIGHT], guessed[Verdict.RIGHT] + guessed[Verdict.WRONG]),
        plain[Verdict.UNDECIDED] + guessed[Verdict.UNDECIDED],
    )


def write_details(results: Results, corpus: Path, path: Path) -> None:
    """Write the missed callers and the wrong unmarked ones, ours by line and a peer's by file."""
    with path.open("w") as details:
        for (tool, unit), findings in results.items():
            for finding in [] if (tool, unit) == (OURS, Unit.FILE) else findings:
                if finding.verdict in (Verdict.MISSED, Verdict.WRONG) and not finding.caller.guess:
                    print(json.dumps({"tool": tool, **_detail(finding, corpus)}), file=details)


def _detail(finding: Finding, corpus: Path) -> dict[str, str]:
    symbol, caller = finding.symbol, finding.caller
    row = {
        "verdict": finding.verdict,
        "symbol": symbol.name,
        "defined": f"{symbol.path}:{symbol.lines[0]}",
        "caller": caller.path,
    }
    if caller.line is not None:
        lines = (corpus / caller.path).read_bytes().split(b"\n")[caller.line - 1 : caller.line]
        row["caller"] += f":{caller.line}"
        row["source"] = b"".join(lines).decode(errors="replace").strip()
    return row


def _table(results: Results, symbols: int) -> str:
    header = ["", "symbols", "true callers", "precision", "coverage", "unmarked coverage"]
    rows = [[*header, "guess precision", "undecided"]]
    for scope in ("all", "other files"):
        for (tool, unit), findings in results.items():
            got = score([f for f in findings if scope == "all" or f.caller.path != f.symbol.path])
            shares = (got.precision, got.coverage, got.unmarked_coverage, got.guess_precision)
            cells = ["-" if share is None else f"{share:.1%}" for share in shares]
            label = f"{scope}: {tool} by {unit}"
            rows.append([label, str(symbols), str(got.true), *cells, str(got.undecided)])
    return table(rows)
