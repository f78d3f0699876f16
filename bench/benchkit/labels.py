"""The stale and broken labels, against notes that were judged again many commits later."""

import json
from dataclasses import dataclass
from pathlib import Path

from benchkit.report import BenchError, progress, share, table
from benchkit.sandbox import Sandbox, sandbox
from benchkit.tools import Tool


@dataclass(frozen=True)
class Truth:
    before: str
    after: str
    # One for each note, in order; `None` where the judge was unsure.
    is_false: list[bool | None]


@dataclass(frozen=True)
class Labelled:
    is_false: bool
    is_stale: bool
    is_broken: bool


def measure(tool: Tool, folder: Path, clone: Path) -> None:
    truth = read_truth(folder)
    progress(f"{len(truth.is_false)} notes, then {truth.before[:8]} to {truth.after[:8]}")
    with sandbox(tool) as box:
        notes = _labels(box, folder, clone, truth)
    row = {"": folder.name, **summary(notes)}
    print(table([list(row), list(row.values())]))


def read_truth(folder: Path) -> Truth:
    try:
        specs = json.loads((folder / "notes.json").read_text(encoding="utf-8"))
        truth = json.loads((folder / "truth.json").read_text(encoding="utf-8"))
        judged = [note["note"] for note in truth["notes"]]
        meanings = {"true": False, "false": True, "unsure": None}
        is_false = [meanings[note["verdict"]] for note in truth["notes"]]
        if judged != [spec.get("title") or spec["path"] for spec in specs]:
            raise BenchError(f"{folder}: truth.json must judge the notes of notes.json, in order")
        return Truth(truth["before"], truth["after"], is_false)
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise BenchError(f"{folder} is no set of judged notes: {error!r}") from error


def summary(notes: list[Labelled]) -> dict[str, str]:
    false = [note for note in notes if note.is_false]
    true = [note for note in notes if not note.is_false]
    return {
        "false notes stale": share([note.is_stale for note in false]),
        "true notes stale": share([note.is_stale for note in true]),
        "false notes broken": share([note.is_broken for note in false]),
        "broken notes false": share([note.is_false for note in notes if note.is_broken]),
    }


def _labels(box: Sandbox, folder: Path, clone: Path, truth: Truth) -> list[Labelled]:
    box.git("fetch", "--quiet", "--depth=1", str(clone.resolve()), truth.before, truth.after)
    box.git("checkout", "--quiet", truth.before)
    written = box.run("kb", "write", str(folder.resolve() / "notes.json"), "--force", "--json")
    ids = [result["id"] for result in json.loads(written.stdout)["results"]]
    box.git("checkout", "--quiet", truth.after)
    checked = box.run("kb", "check", "--fail-on", "never", "--json")
    broken = {note["id"]: note["broken"] for note in json.loads(checked.stdout)["stale"]}
    return [
        Labelled(is_false, note in broken, broken.get(note, False))
        for note, is_false in zip(ids, truth.is_false, strict=True)
        if is_false is not None
    ]
