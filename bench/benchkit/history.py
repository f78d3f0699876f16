"""What history costs: the same tree with its commits and without them, as ratios within one run."""

import json
import os
import shutil
from pathlib import Path
from statistics import geometric_mean, median

from benchkit import questions
from benchkit.report import BenchError, duration, hardware, progress
from benchkit.sandbox import Sandbox, sandbox
from benchkit.scale.stage import interleaved, show
from benchkit.speed import new_word
from benchkit.tools import Tool

QUERIES = 5
SYMBOLS = 8
RECENT_COMMITS = 500
FIRST_INDEXES = 5


def measure(tool: Tool, repository: Path, rounds: int) -> None:
    git_dir = Path(questions.git(repository, "rev-parse", "--absolute-git-dir").strip())
    head = questions.git(git_dir, "rev-parse", "HEAD").strip()
    with sandbox(tool) as full, sandbox(tool) as bare:
        full.add_history(git_dir, head)
        bare.add_corpus(full.repo)
        commits = full.git("rev-list", "--count", "--no-merges", "HEAD").strip()
        files = full.git("ls-files", "-z").count("\0")
        print(f"{head[:10]}: {commits} commits, {files} files; {hardware()}")
        print(f"Medians of {rounds} rounds; load {os.getloadavg()[0]:.1f} at the start.\n")
        rows = [["", "with history", "one commit", "ratio"]]
        progress("timing the first index")
        rows.append(_row("first index", _first_index(full, bare)))
        progress("timing queries")
        rows.append(_row(f"find, geometric mean of {QUERIES}", _finds(full, bare, rounds)))
        symbols = _busy_symbols(full)
        why = _why_against_git(full, symbols, rounds)
        rows.append(_row("find just after a commit", _after_commit(full, bare, rounds)))
        show(rows)
        show(why)


def _row(label: str, times: list[float]) -> list[str]:
    own, other = times
    return [label, duration(own), duration(other), f"{own / other:.2f}"]


def _first_index(full: Sandbox, bare: Sandbox) -> list[float]:
    def build(box: Sandbox) -> float:
        box.stop()
        shutil.rmtree(box.home / ".cache", ignore_errors=True)
        return box.run(*box.tool.index).seconds

    samples = [[build(full), build(bare)] for _ in range(FIRST_INDEXES)]
    return [median(column) for column in zip(*samples, strict=True)]


def _finds(full: Sandbox, bare: Sandbox, rounds: int) -> list[float]:
    """The queries are the latest fixes, so that history has much to say of them."""
    base = full.git("rev-list", "--first-parent", f"-{RECENT_COMMITS}", "HEAD").split()[-1]
    asked = questions.fixes(full.repo, base, QUERIES)
    if not asked:
        raise BenchError("none of the latest commits is a fix that makes a query")
    samples = [_find_in_both(full, bare, it.terms, rounds) for it in asked]
    return [geometric_mean(column) for column in zip(*samples, strict=True)]


def _find_in_both(full: Sandbox, bare: Sandbox, terms: list[str], rounds: int) -> list[float]:
    jobs = {"full": lambda: full.find(terms).seconds, "bare": lambda: bare.find(terms).seconds}
    return list(interleaved(jobs, rounds).values())


def _after_commit(full: Sandbox, bare: Sandbox, rounds: int) -> list[float]:
    """The word is in the message alone, so the answer shows that the commit was read."""

    def commit_and_find(box: Sandbox) -> float:
        word = new_word()
        (box.repo / "bench.txt").write_text(new_word())
        box.git("add", "bench.txt")
        box.git("commit", "--quiet", "--message", f"Mend {word}")
        outcome = box.find([word])
        if "bench.txt" not in outcome.stdout:
            raise BenchError(f"`find` missed a new commit:\n{outcome.stdout[:500]}")
        return outcome.seconds

    jobs = {"full": lambda: commit_and_find(full), "bare": lambda: commit_and_find(bare)}
    return list(interleaved(jobs, rounds).values())


def _busy_symbols(box: Sandbox) -> list[tuple[str, str, str]]:
    """Of each of the files most changed of late, the middle function by length, and its lines."""
    changed = box.git("log", f"-{RECENT_COMMITS}", "--format=", "--name-only").split()
    sources = [it for it in changed if questions.CODE.search(it) and (box.repo / it).is_file()]
    sources = [it for it in sources if not questions.NOT_SOURCE.search(it)]
    symbols = []
    for path in sorted(set(sources), key=lambda it: (-sources.count(it), it)):
        listed = json.loads(box.run("gs", path, "--view", "symbols", "--json").stdout)["symbols"]
        functions = [it for it in listed if it["kind"] in ("function", "method")]
        functions.sort(key=lambda it: it["lastLine"] - it["firstLine"])
        if functions:
            middle = functions[len(functions) // 2]
            symbols.append((path, middle["name"], f"{middle['firstLine']},{middle['lastLine']}"))
        if len(symbols) == SYMBOLS:
            break
    return symbols


def _why_against_git(
    box: Sandbox, symbols: list[tuple[str, str, str]], rounds: int
) -> list[list[str]]:
    def both(path: str, name: str, lines: str) -> list[float]:
        jobs = {
            "why": lambda: box.run("why", path, name).seconds,
            "git": lambda: box.execute(["git", "log", f"-L{lines}:{path}"]).seconds,
        }
        return list(interleaved(jobs, min(rounds, 3)).values())

    progress("timing why")
    times = {name: both(path, name, lines) for path, name, lines in symbols}
    means = [geometric_mean(column) for column in zip(*times.values(), strict=True)]
    rows = [_row(name, taken) for name, taken in times.items()]
    return [["", "why", "git log -L", "ratio"], *rows, _row("geometric mean", means)]
