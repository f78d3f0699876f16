"""The hooks at the moments that teach: a command that fails, and a rule that the user states."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from operator import itemgetter
from pathlib import Path

from benchkit import jsonl
from benchkit.report import share, table
from benchkit.sandbox import Sandbox, sandbox
from benchkit.tools import Tool

REQUEST = "<coldstart-remember>"


def failures(tool: Tool, folder: Path) -> None:
    notes_file = folder.resolve() / "notes.json"
    fields = "command, output and relevant"
    rows = jsonl.read(folder / "outputs.jsonl", itemgetter("command", "output", "relevant"), fields)
    deliveries = []
    with _wired(tool) as box:
        written = json.loads(box.run("kb", "write", str(notes_file), "--force", "--json").stdout)
        titles = [note["title"] for note in json.loads(notes_file.read_text(encoding="utf-8"))]
        ids = dict(zip(titles, (result["id"] for result in written["results"]), strict=True))
        for number, (_, (command, output, relevant)) in enumerate(rows):
            event = {
                "hook_event_name": "PostToolUseFailure",
                "tool_name": "Bash",
                "tool_input": {"command": command},
                "error": f"Exit code 1\n{output}",
            }
            said = _hook(box, number, event)
            delivered = {title for title, note in ids.items() if f"id {note})" in said}
            deliveries.append((delivered, set(relevant)))
    _print(folder.name, failure_summary(deliveries))


def failure_summary(deliveries: list[tuple[set[str], set[str]]]) -> dict[str, str]:
    """Each pair is the notes that came with an output, and those that are about it."""
    return {
        "outputs with a false delivery": share([bool(got - right) for got, right in deliveries]),
        "noted failures recognised": share(
            [bool(got & right) for got, right in deliveries if right]
        ),
    }


def rules(tool: Tool, file: Path) -> None:
    rows = jsonl.read(file, itemgetter("prompt", "lasting"), "prompt and lasting")
    answers = []
    with _wired(tool) as box:
        for number, (_, (prompt, is_lasting)) in enumerate(rows):
            said = _hook(box, number, {"hook_event_name": "UserPromptSubmit", "prompt": prompt})
            answers.append((REQUEST in said, is_lasting))
    _print(file.stem, rule_summary(answers))


def rule_summary(answers: list[tuple[bool, bool]]) -> dict[str, str]:
    """Each pair says whether a prompt was asked about, and whether it is lasting."""
    return {
        "lasting, and asked about": share([asked for asked, lasting in answers if lasting]),
        "others asked about": share([asked for asked, lasting in answers if not lasting]),
    }


@contextmanager
def _wired(tool: Tool) -> Iterator[Sandbox]:
    with sandbox(tool) as box:
        box.run("init", "--client", "claude")
        yield box


def _hook(box: Sandbox, session: int, event: Mapping[str, object]) -> str:
    payload = {**event, "session_id": str(session), "cwd": str(box.repo)}
    return box.run("hook", "claude", stdin=json.dumps(payload)).stdout


def _print(name: str, summary: dict[str, str]) -> None:
    print(table([["", *summary], [name, *summary.values()]]))
