"""What the tests share: one note on Flask, and ways to read what coldstart says."""

import json
import re
import shlex

from harness.claude import Claude
from harness.codex import Codex
from harness.copilot import Copilot
from harness.gemini import Gemini
from harness.opencode import OpenCode
from harness.sandbox import Sandbox
from harness.turn import Call, Json

Client = Claude | Codex | Gemini | Copilot | OpenCode

GUIDE = "# coldstart: "
RECALL = "coldstart-notes"
CAPTURE = "coldstart-capture"
SETTLE = "coldstart-settle"

NOTED_FILE = "src/flask/sessions.py"
NOTED_SYMBOL = "get_signing_serializer"
QUESTION = f"Why does {NOTED_SYMBOL} build a list?"
SUMMARY = "The current secret key must come last, because itsdangerous signs with the last key."
NOTE: Json = {
    "type": "file-single",
    "path": NOTED_FILE,
    "summary": SUMMARY,
    "identityAliases": ["cookie signing", "key rotation"],
    "anchors": [{"path": NOTED_FILE, "symbols": [NOTED_SYMBOL]}],
}

PERSONAL_TEXT = "I always misread the order of the signals."
PERSONAL_NOTE: Json = {
    "type": "file-single",
    "path": "src/flask/signals.py",
    "summary": PERSONAL_TEXT,
    "identityAliases": ["signal order"],
}

# Too far from `QUESTION` to come with it, but near enough to come when its file is then read.
NEARBY_TEXT = "Nothing keeps a list of the receivers."
NEARBY_NOTE: Json = {"type": "file-single", "path": "src/flask/signals.py", "summary": NEARBY_TEXT}

RULE = "Don't run `tox` here; it costs $5 a run."

CHECK = """\
import os, sys
if not os.environ.get("STAGE"):
    sys.exit("error: the staging ledger is locked by process %d" % os.getpid())
"""

EDITED_FILE = "src/flask/helpers.py"

PRIVATE_LOGS = ".git/coldstart/notebook/.raw"
SHARED_LOGS = ".coldstart/notebook/.raw"
CHANGES = ".coldstart/notebook/changes"


def read_and_edit(client: Client) -> list[Call]:
    """The least work that is worth a request: one file, read and then changed."""
    line = '    return bool(val and val.lower() not in {"0", "false", "no"})'
    return [
        client.read(EDITED_FILE),
        client.edit(EDITED_FILE, line, line.replace('"no"', '"no", "off"')),
    ]


def kb_write(note: Json) -> str:
    """The command with its note as JSON."""
    return f"coldstart kb write {shlex.quote(json.dumps([note]))}"


def kb_write_text(*lines: str) -> str:
    """The command in the form that the requests teach."""
    return "\n".join(["coldstart kb write - <<'END'", *lines, "END"])


def write_rule(sandbox: Sandbox) -> None:
    """Saves `RULE` for the whole repository, outside any session."""
    sandbox.sh(kb_write_text("rule: No tox", "applies to: .", "stated by: user", RULE))


def write_note(sandbox: Sandbox) -> str:
    """Saves `NOTE` outside any session, and returns its id."""
    return first(r"src-flask-sessions-py-\w+", sandbox.sh(kb_write(NOTE)))


def staged(sandbox: Sandbox) -> str:
    """All that a commit of everything would add, names included."""
    return sandbox.sh("git add -A && git diff --cached")


def listed(request: str) -> set[str]:
    """The files on the worklist of a capture request."""
    return set(re.findall(r"^- (\S+) \((?:read|edited);", request, re.MULTILINE))


def first(pattern: str, text: str) -> str:
    match = re.search(pattern, text, re.MULTILINE)
    assert match, f"nothing matches {pattern!r} in:\n{text}"
    return match[0]


def only(blocks: list[str]) -> str:
    assert len(blocks) == 1, f"the model received {len(blocks)} such blocks: {blocks}"
    return blocks[0]
