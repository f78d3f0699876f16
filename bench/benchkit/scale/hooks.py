"""The installed hooks: against 2.3.2's, with many notes, and in a cluttered repository."""

import json
from collections.abc import Callable
from functools import partial
from itertools import islice

from benchkit import claude, recall
from benchkit.report import BenchError, duration, progress
from benchkit.sandbox import Sandbox
from benchkit.scale import keeper, notes
from benchkit.scale.notes import Spec
from benchkit.scale.stage import Stage, interleaved, show
from benchkit.tools import NPM, OURS

FEW_NOTES = 50
MANY_NOTES = 5_000
BATCH = 500
IGNORED_FILES = 200_000
FILES_A_FOLDER = 50
OLD_SESSIONS = 5_000

PROMPT = "prompt"
NOTED_READ = "Read of a noted file"
PLAIN_READ = "Read of a file without notes"

MANY = "many notes"
CLUTTERED = "cluttered"
EMPTY = "empty hook"

Jobs = dict[str, Callable[[], float]]


def measure(stage: Stage) -> None:
    # The edited file is the one that stays without notes.
    sources = [path for path in stage.sources() if path != stage.asked.edited]
    specs = list(islice(notes.generate(stage.corpus, sources), MANY_NOTES))
    few = specs[:FEW_NOTES]
    box, cluttered = stage.ready(OURS), stage.new_box(stage.ours)
    _add_ignored_files(cluttered)
    jobs = {
        OURS: _set_up(stage, box, few),
        MANY: _set_up(stage, stage.new_box(stage.ours), specs),
        CLUTTERED: _set_up(stage, cluttered, few),
    }
    progress(f"running {OLD_SESSIONS} sessions")
    for _ in range(OLD_SESSIONS):
        jobs[CLUTTERED][PLAIN_READ]()
    jobs[EMPTY] = dict.fromkeys(jobs[OURS], lambda: box.hook("cat >/dev/null", "{}").seconds)

    progress("timing hooks")
    flat = {(name, hook): job for name, group in jobs.items() for hook, job in group.items()}
    taken = interleaved(flat, stage.short_rounds)
    times = {name: {hook: taken[name, hook] for hook in group} for name, group in jobs.items()}
    if NPM in stage.peers(NPM):
        peer = stage.ready(NPM)
        peer_jobs = _set_up(stage, peer, few)
        with keeper.of_peer(peer, stage.asked.scan):
            times[NPM] = interleaved(peer_jobs, stage.rounds)
    show(rows(times))


def rows(times: dict[str, dict[str, float]]) -> list[list[str]]:
    """From seconds by column, then by hook."""
    compared = [name for name in times if name not in (OURS, EMPTY)]
    found = [["Hook", *times, *(f"{name} / {OURS}" for name in compared)]]
    for hook, ours in times[OURS].items():
        durations = [duration(column[hook]) for column in times.values()]
        ratios = [f"{times[name][hook] / ours:.2f}" for name in compared]
        found.append([hook, *durations, *ratios])
    return found


def events(box: Sandbox, file_note: Spec, plain_file: str) -> dict[str, claude.Event]:
    return {
        PROMPT: claude.prompt_event(notes.prompt_about(file_note)),
        NOTED_READ: claude.read_event(box.repo / file_note["path"]),
        PLAIN_READ: claude.read_event(box.repo / plain_file),
    }


def _set_up(stage: Stage, box: Sandbox, specs: list[Spec]) -> Jobs:
    progress(f"{box.tool.name}: wiring, and writing {len(specs)} notes")
    claude.wire(box)
    for start in range(0, len(specs), BATCH):
        recall.write_notes(box, json.dumps(specs[start : start + BATCH]))
    return {
        hook: partial(_fire, box, hook, claude.commands(box, event), event)
        for hook, event in events(box, specs[0], stage.asked.edited).items()
    }


def _fire(box: Sandbox, hook: str, commands: list[str], event: claude.Event) -> float:
    outcome = claude.fire(box, commands, event)
    # A hook that fails also exits 0, and quickly. 2.3.2 recalls nothing after a Read.
    must_recall = hook == PROMPT or (hook == NOTED_READ and box.tool.name == OURS)
    if must_recall and not outcome.stdout:
        raise BenchError(f"{box.tool.name}: the hook for a {hook} recalled no note")
    return outcome.seconds


def _add_ignored_files(box: Sandbox) -> None:
    progress(f"adding {IGNORED_FILES} ignored files")
    with (box.repo / ".gitignore").open("a") as rules:
        rules.write("\n/ignored/\n")
    box.commit(".gitignore")
    for number in range(IGNORED_FILES // FILES_A_FOLDER):
        folder = box.repo / "ignored" / f"package{number}"
        folder.mkdir(parents=True)
        for file in range(FILES_A_FOLDER):
            (folder / f"Generated{file}.java").touch()
