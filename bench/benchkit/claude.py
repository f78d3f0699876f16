"""Claude Code's side of the hooks: which commands it runs, with what, and what it takes back."""

import json
import re
import uuid
from pathlib import Path
from typing import Any

from benchkit.report import BenchError
from benchkit.sandbox import Outcome, Sandbox

SETTINGS_FILES = (".claude/settings.json", ".claude/settings.local.json")
READ_LINES = 2000

# The fields of a payload that do not depend on the session.
Event = dict[str, Any]


def wire(box: Sandbox, *flags: str) -> None:
    box.run("init", "--client", "claude", "--experience", "cli", *flags)


def prompt_event(prompt: str) -> Event:
    return {"hook_event_name": "UserPromptSubmit", "prompt": prompt}


def read_event(file: Path) -> Event:
    """What follows a Read of the whole file, in the shape recorded in `transcripts/`."""
    lines = file.read_text(errors="replace").split("\n")
    shown = lines[:READ_LINES]
    return {
        "hook_event_name": "PostToolUse",
        "tool_name": "Read",
        "tool_input": {"file_path": str(file)},
        "tool_response": {
            "type": "text",
            "file": {
                "filePath": str(file),
                "content": "\n".join(shown),
                "numLines": len(shown),
                "startLine": 1,
                "totalLines": len(lines),
            },
        },
        "tool_use_id": "toolu_0001_0",
        "duration_ms": 10,
    }


def commands(box: Sandbox, event: Event) -> list[str]:
    """The commands that `init` registered for the event. One that stands twice runs once."""
    name = event["hook_event_name"]

    def applies(matcher: str) -> bool:
        is_filter = "tool_name" in event and matcher not in ("", "*")
        return not is_filter or bool(re.fullmatch(matcher, event["tool_name"]))

    files = [box.repo / file for file in SETTINGS_FILES]
    found = [
        hook["command"]
        for file in files
        if file.exists()
        for group in json.loads(file.read_bytes()).get("hooks", {}).get(name, [])
        if applies(group.get("matcher", ""))
        for hook in group.get("hooks", [])
        if hook.get("type") == "command"
    ]
    if not found:
        raise BenchError(f"{box.tool.name}: `init` registered no {name} command")
    return list(dict.fromkeys(found))


def fire(box: Sandbox, hooks: list[str], event: Event, session: str = "") -> Outcome:
    """The text that the hooks inject, and their total time."""
    # A new session unless one is given, or a tool could hold back a note it has already shown.
    session = session or str(uuid.uuid4())
    transcript = box.home / ".claude" / "projects" / "repo" / f"{session}.jsonl"
    transcript.parent.mkdir(parents=True, exist_ok=True)
    transcript.touch()
    payload = {
        "session_id": session,
        "transcript_path": str(transcript),
        "cwd": str(box.repo),
        "permission_mode": "default",
        **event,
    }
    try:
        outcomes = [box.hook(hook, json.dumps(payload, ensure_ascii=False)) for hook in hooks]
    finally:
        # 2.3.2 ignores TMPDIR for this file.
        Path(f"/tmp/find_nudge_{session}.json").unlink(missing_ok=True)
    text = "\n".join(filter(None, (injected_text(outcome.stdout) for outcome in outcomes)))
    return Outcome(text, sum(outcome.seconds for outcome in outcomes))


def injected_text(stdout: str) -> str:
    """What Claude Code adds to the context: a JSON reply's field, or else the output itself."""
    try:
        reply = json.loads(stdout)
    except ValueError:
        return stdout.strip()
    if not isinstance(reply, dict):
        return stdout.strip()
    return (reply.get("hookSpecificOutput") or {}).get("additionalContext") or ""
