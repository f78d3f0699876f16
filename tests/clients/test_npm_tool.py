"""A team that mixes the npm tool, 2.3.2, with ours. Its keeper ends with the sandbox."""

import json
import shlex
import shutil
from dataclasses import dataclass
from typing import Any

import pytest

from harness import installed
from harness.sandbox import CLIENTS, Sandbox

FIXTURE = installed.ROOT / "tests/fixtures/notebook-2.3.2"
LOGS = ".coldstart/notebook/.raw"

SESSIONS = "src/flask/sessions.py"
SESSIONS_ID = "src-flask-sessions-py-d8416795"
APP = "src/flask/app.py"
FLOW_ID = "session-cookie-round-trip"
FLOW = {
    "type": "flow",
    "title": "Session cookie round trip",
    "summary": "The cookie is written after the view returns.",
    "identityAliases": ["cookie lifecycle"],
    "steps": [
        {"path": APP, "symbols": ["process_response"], "role": "asks for the save"},
        {"path": SESSIONS, "symbols": ["save_session"], "role": "signs the cookie"},
    ],
    "verified": [APP, SESSIONS],
}
ABSENCE = {
    "type": "lesson",
    "kind": "absence",
    "title": "No throttling",
    "body": "Left to extensions.",
    "scope": {"terms": ["ratelimit"]},
}


@dataclass
class Tool:
    sandbox: Sandbox
    program: str

    def kb(self, arguments: str) -> str:
        return self.sandbox.sh(f"{self.program} kb {arguments}")

    def ask(self, arguments: str) -> Any:
        return json.loads(self.kb(f"{arguments} --json 2>/dev/null"))

    def write(self, *specs: dict[str, Any]) -> None:
        # One at a time, since the npm tool exits with 0 when only part of a batch lands.
        for spec in specs:
            self.kb(f"write - --force <<<{shlex.quote(json.dumps(spec))}")

    def file_note(self) -> Any:
        return self.ask(f"lookup {SESSIONS}")["fileNote"]

    def facets(self) -> dict[str, str]:
        return {facet["symbol"]: facet["detail"] for facet in self.file_note()["facets"]}


@pytest.fixture
def ours(flask: Sandbox) -> Tool:
    return Tool(flask, "coldstart")


@pytest.fixture
def npm(flask: Sandbox) -> Tool:
    script = installed.client("@cstart/coldstart", "@cstart/coldstart/dist/index.js")
    # The sandbox's PATH holds only system folders, and Node may be installed elsewhere.
    node = shutil.which("node")
    if node is None:
        raise installed.SetupError("`node` is missing: the npm tool needs Node.js")
    shutil.copy(node, flask.directory / "tools/node")
    # Node looks for a package's dependencies only in a folder of this name.
    (flask.home / "node_modules").symlink_to(CLIENTS)
    flask.env["NODE_OPTIONS"] = "--preserve-symlinks --preserve-symlinks-main"
    tool = Tool(flask, f"node ~/node_modules/{script}")
    assert flask.sh(f"{tool.program} --version").strip() == "2.3.2"
    return tool


def hub(symbol: str, detail: str) -> dict[str, Any]:
    return {"type": "file-hub", "path": SESSIONS, "facets": [{"symbol": symbol, "detail": detail}]}


def summary(text: str) -> dict[str, Any]:
    return {"type": "file-single", "path": SESSIONS, "summary": text}


@pytest.mark.parametrize("starter", ["npm", "ours"])
def test_each_reads_and_extends_the_notes_of_the_other(starter: str, npm: Tool, ours: Tool) -> None:
    first, second = (npm, ours) if starter == "npm" else (ours, npm)
    first.write(hub("open_session", "Reads."), hub("get_cookie_name", "Wrong."), FLOW, ABSENCE)
    assert second.facets() == {"open_session": "Reads.", "get_cookie_name": "Wrong."}

    wrong_facet = {"kind": "facet", "key": "get_cookie_name"}
    second.write(
        hub("save_session", "Writes."),
        {"op": "retract", "id": SESSIONS_ID, "target": wrong_facet},
        {"type": "flow", "id": FLOW_ID, "summary": "Corrected afterwards."},
    )

    for tool in first, second:
        assert tool.facets() == {"open_session": "Reads.", "save_session": "Writes."}
        assert tool.file_note()["state"] == "fresh"
        hit = tool.ask("search cookie lifecycle --no-index")["hits"][0]
        assert hit["id"] == FLOW_ID
        assert "Corrected afterwards." in hit["page"]
        assert {it["path"]: it["state"] for it in hit["anchors"]} == {
            APP: "fresh",
            SESSIONS: "fresh",
        }
        status = tool.ask("status")
        assert status["byType"] == {"file": 1, "flow": 1, "lesson": 1}
        assert status["warnings"] == 0


def test_the_npm_tool_finds_nothing_malformed_in_ours(npm: Tool, ours: Tool) -> None:
    kinds = ["bug-cause", "rationale", "rule", "trap"]
    anchors = [{"path": SESSIONS, "symbols": ["save_session"]}]
    lessons = [
        {"type": "lesson", "kind": kind, "title": kind, "body": f"A {kind}.", "anchors": anchors}
        for kind in kinds
    ]
    ours.write(
        *lessons,
        FLOW,
        ABSENCE,
        hub("open_session", "Withdrawn."),
        {"op": "retract", "id": SESSIONS_ID, "target": {"kind": "note"}},
        hub("save_session", "Written afresh."),
        {"op": "supersede", "id": "no-throttling", "by": FLOW_ID},
    )
    ours.kb(f"verify {FLOW_ID}")

    assert [it for it in npm.ask("lint --no-index")["findings"] if it["check"] == "malformed"] == []
    assert npm.facets() == {"save_session": "Written afresh."}
    seen = npm.ask(f"lookup {SESSIONS}")["lessons"]
    assert sorted(lesson["gist"] for lesson in seen) == [f"A {kind}." for kind in kinds]


def test_a_stamp_that_the_npm_tool_renews_replaces_ours(
    flask: Sandbox, npm: Tool, ours: Tool
) -> None:
    ours.write(summary("Signs with SHA-1."))
    flask.sh(f"sed -i s/hashlib.sha1/hashlib.sha256/ {SESSIONS}")
    assert ours.file_note()["state"] == "changed"

    npm.write(summary("Signs with SHA-256."))
    assert ours.file_note()["state"] == "fresh"

    # Our older stamp matches this text again, and must not vouch for the newer claim.
    flask.sh(f"git checkout {SESSIONS}")
    assert ours.file_note()["state"] == "changed"

    ours.kb(f"verify {SESSIONS_ID}")
    assert npm.file_note()["state"] == "fresh"


def test_a_notebook_of_the_npm_tool_has_the_same_anchor_states(flask: Sandbox, ours: Tool) -> None:
    shutil.copytree(FIXTURE / "logs", flask.project / LOGS)
    expected = json.loads((FIXTURE / "expected.json").read_text())

    # This note gained a behavior that was never stamped. The npm tool lets the summary's stamp
    # vouch for it; we judge each claim alone.
    expected["anchorStates"]["src-flask-config-py-d9ff76b2"]["src/flask/config.py"] = "unverified"

    states = {}
    for note_id, note in expected["notes"].items():
        hits = ours.ask(f"search {shlex.quote(note['title'])} --max 100")["hits"]
        (hit,) = (hit for hit in hits if hit["id"] == note_id)
        assert hit["status"] == note["status"]
        states[note_id] = {anchor["path"]: anchor["state"] for anchor in hit["anchors"]}

    assert states == expected["anchorStates"]
    assert ours.ask("status")["warnings"] == 0
