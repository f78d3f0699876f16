"""A shared notebook with many uncompacted writes: the hooks, a write and a compaction."""

import json
import os
import shlex
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import count, islice
from statistics import median

from benchkit import claude
from benchkit.report import MB, BenchError, duration, progress
from benchkit.sandbox import Outcome, Sandbox, sandbox
from benchkit.scale import hooks, index, notes, shared
from benchkit.scale.hooks import FEW_NOTES, MANY_NOTES, NOTED_READ, PLAIN_READ, PROMPT
from benchkit.scale.shared import Files, Written
from benchkit.scale.stage import Stage, interleaved, show

COPIES = 10
# Parsing large files would take most of the run, and is not what is measured.
MAX_SOURCE_BYTES = 6_000
CACHE = ".coldstart/cache"
CATALOG_FILES = "notes.*"

FEW = f"{FEW_NOTES} notes"
FILES = "1x files"
LOGS = "1x logs"
TEN_FILES = f"{COPIES}x files"
TEN_LOGS = f"{COPIES}x logs"
DIVISORS = {FILES: FEW, LOGS: FEW, TEN_FILES: FILES, TEN_LOGS: LOGS}

PULLED_PROMPT = "prompt after a pull"
COLD_PROMPT = "prompt, no catalog"
COLD_SEARCH = "kb search, no catalog"
WRITE = "one kb write"
COMPACT = "kb compact"

# Seconds and peak resident bytes.
Cost = tuple[float, float]
# By row, then by column.
Figures = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Column:
    box: Sandbox
    notes: int
    change_files: int
    # What the prompt hook must show of the note that it is asked about.
    latest_text: str


def measure(stage: Stage) -> None:
    written, columns = _set_up(stage)
    (_, asked), (corrected_id, corrected), *_ = written.items()
    search = ["kb", "search", *asked["incidentAliases"]]
    for name, column in columns.items():
        progress(f"{name}: checking that every write is read")
        require_all_read(json.loads(column.box.run("kb", "status", "--json").stdout), column)
        column.box.run(*search)  # Builds the catalog, which a hook may not have the time for.
        if not any((column.box.repo / CACHE).glob(CATALOG_FILES)):
            raise BenchError(f"{name}: no catalog to delete in {CACHE}/{CATALOG_FILES}")

    events = {
        name: hooks.events(column.box, asked, stage.asked.edited)
        for name, column in columns.items()
    }
    seconds, peaks = _time_hooks(columns, events, stage.short_rounds)
    silent: set[str] = set()
    takes = count()

    def pulled_prompt(name: str) -> Cost:
        _replace_a_change_file(columns[name].box)
        outcome, peak = _fire_metered(columns[name].box, events[name][PROMPT])
        if columns[name].latest_text not in outcome.stdout:
            raise BenchError(f"{name}: the prompt hook recalled nothing after a pull")
        return outcome.seconds, peak

    def cold_prompt(name: str) -> Cost:
        _forget_catalog(columns[name].box)
        outcome, peak = _fire_metered(columns[name].box, events[name][PROMPT])
        if columns[name].latest_text not in outcome.stdout:
            silent.add(name)
        return outcome.seconds, peak

    def cold_search(name: str) -> Cost:
        _forget_catalog(columns[name].box)
        return _run_metered(columns[name].box, *search)

    def write(name: str) -> Cost:
        spec = shared.correction(corrected_id, corrected, f"Take {next(takes)}:")
        return _run_metered(columns[name].box, "kb", "write", json.dumps(spec))

    def compact(name: str) -> Cost:
        cost = _run_metered(columns[name].box, "kb", "compact")
        if left := shared.read(columns[name].box, shared.CHANGES):
            raise BenchError(f"{name}: `kb compact` left {len(left)} change files")
        return cost

    for row, job, rounds in [
        (PULLED_PROMPT, pulled_prompt, stage.index_rounds),
        (COLD_PROMPT, cold_prompt, stage.index_rounds),
        (COLD_SEARCH, cold_search, stage.index_rounds),
        (WRITE, write, stage.index_rounds),
        (COMPACT, compact, 1),
    ]:
        progress(f"timing {row}")
        seconds[row], peaks[row] = _medians(job, list(columns), rounds)
    show(rows("Time", seconds, duration))
    show(rows("Peak MB", peaks, lambda peak: f"{peak / MB:.1f}"))
    if silent:
        names = ", ".join(name for name in columns if name in silent)
        print(f"With no catalog, the prompt hook gave up and recalled nothing in: {names}\n")


def rows(title: str, figures: Figures, shown: Callable[[float], str]) -> list[list[str]]:
    names = [FEW, *DIVISORS]
    found = [[title, *names, *(f"{name} / {base}" for name, base in DIVISORS.items())]]
    for row, taken in figures.items():
        ratios = [f"{taken[name] / taken[base]:.2f}" for name, base in DIVISORS.items()]
        found.append([row, *(shown(taken[name]) for name in names), *ratios])
    return found


def require_all_read(status: dict[str, object], column: Column) -> None:
    """A clone that is skipped, stale or disputed would cost something else than a real note."""
    wanted = {"total": column.notes, "changeFiles": column.change_files}
    wanted |= dict.fromkeys(["warnings", "flagged", "disputed", "private"], 0)
    found = {key: status.get(key) for key in wanted}
    if found != wanted:
        raise BenchError(f"`kb status` gives {found}, not {wanted}")


def require_recall(name: str, hook: str, injected: str, latest_text: str) -> None:
    # A hook that fails also exits 0, and quickly. After a Read, any note on the file will do.
    wanted = {PROMPT: latest_text, NOTED_READ: "[fresh]"}.get(hook, "")
    if wanted not in injected:
        raise BenchError(f"{name}: the hook for a {hook} did not recall {wanted!r}: {injected!r}")


def _set_up(stage: Stage) -> tuple[Written, dict[str, Column]]:
    small = [
        file.relative_to(stage.corpus).as_posix()
        for file in stage.corpus.rglob("*.java")
        if file.is_file() and file.stat().st_size <= MAX_SOURCE_BYTES
    ]
    sources = [path for path in small if path != stage.asked.edited]
    specs = list(islice(notes.generate(stage.corpus, sources, absences=False), MANY_NOTES))
    tree = [stage.asked.edited, *(spec["path"] for spec in specs if "path" in spec)]

    # No column is the writer's own checkout, so all are as after a pull.
    with sandbox(stage.ours) as writer:
        _start_sharing(stage, writer, tree, [])
        progress(f"writing {len(specs)} notes, and {shared.FURTHER_WRITES} more records of each")
        written = dict(zip(shared.write(writer, specs), specs, strict=True))
        first = shared.read(writer, shared.CHANGES)
        writer.run("kb", "compact")
        logs = shared.read(writer, shared.LOGS)
        for batch in shared.further_batches(written):
            writer.commit(".")
            shared.write(writer, batch)
        further = shared.read(writer, shared.CHANGES)
    first_text = " ".join(specs[0]["summary"].split()[:4])
    last_text = f"{shared.LAST_CORRECTION} {first_text}"

    def checkout(name: str, files: Files, copies: int = 1) -> Sandbox:
        progress(f"{name}: making the repository")
        box = stage.enter_context(sandbox(stage.ours))
        folders = [f"copy{number}" for number in range(1, copies)]
        _start_sharing(stage, box, tree, folders)
        shared.save(box, files)
        for folder in folders:
            shared.save(box, shared.cloned(files, written, folder))
        box.commit(".")
        return box

    few_ids = set(islice(written, FEW_NOTES))
    few = {path: text for path, text in first.items() if shared.id_of(path) in few_ids}
    columns = {FEW: Column(checkout(FEW, few), FEW_NOTES, FEW_NOTES, first_text)}
    for name, files, writes, copies in [
        (FILES, first | further, 1 + shared.FURTHER_WRITES, 1),
        (LOGS, logs | further, shared.FURTHER_WRITES, 1),
        (TEN_FILES, first | further, 1 + shared.FURTHER_WRITES, COPIES),
        (TEN_LOGS, logs | further, shared.FURTHER_WRITES, COPIES),
    ]:
        total = MANY_NOTES * copies
        columns[name] = Column(checkout(name, files, copies), total, total * writes, last_text)
    return written, columns


def _start_sharing(stage: Stage, box: Sandbox, tree: list[str], copy_folders: list[str]) -> None:
    for folder in [".", *copy_folders]:
        for path in tree:
            target = box.repo / folder / path
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(stage.corpus / path, target)
    box.commit(".")
    claude.wire(box, "--commit-notebook")


def _time_hooks(
    columns: dict[str, Column], events: dict[str, dict[str, claude.Event]], rounds: int
) -> tuple[Figures, Figures]:
    def fire(name: str, hook: str) -> float:
        column, event = columns[name], events[name][hook]
        outcome = claude.fire(column.box, claude.commands(column.box, event), event)
        require_recall(name, hook, outcome.stdout, column.latest_text)
        return outcome.seconds

    progress("timing hooks")
    seconds: Figures = {}
    peaks: Figures = {}
    for hook in PROMPT, NOTED_READ, PLAIN_READ:
        seconds[hook] = interleaved({name: partial(fire, name, hook) for name in columns}, rounds)
        # Apart from the timings, to which GNU time would add a process.
        peaks[hook] = {
            name: _fire_metered(column.box, events[name][hook])[1]
            for name, column in columns.items()
        }
    return seconds, peaks


def _replace_a_change_file(box: Sandbox) -> None:
    file = max((box.repo / shared.CHANGES).iterdir())
    file.rename(file.with_stem(f"{file.stem}0"))


def _forget_catalog(box: Sandbox) -> None:
    for file in (box.repo / CACHE).glob(CATALOG_FILES):
        file.unlink()


def _fire_metered(box: Sandbox, event: claude.Event) -> tuple[Outcome, int]:
    script = "\n".join(claude.commands(box, event))
    outcome = claude.fire(box, [shlex.join(index.metering(box, ["sh", "-c", script]))], event)
    return outcome, index.peak_bytes(box)


def _run_metered(box: Sandbox, *args: str) -> Cost:
    return index.metered(box, [box.tool.program, *args])


def _medians(
    job: Callable[[str], Cost], names: list[str], rounds: int
) -> tuple[dict[str, float], dict[str, float]]:
    """Seconds and peaks by column. The columns take turns."""
    os.sync()
    samples = [{name: job(name) for name in names} for _ in range(rounds)]
    seconds = {name: median(sample[name][0] for sample in samples) for name in names}
    peaks = {name: median(sample[name][1] for sample in samples) for name in names}
    return seconds, peaks
