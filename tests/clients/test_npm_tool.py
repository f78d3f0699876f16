"""A team that mixes the npm tool, 2.3.2, with ours. Its keeper ends with the sandbox."""

import json
import shlex
import shutil
from dataclasses import dataclass
from typing import Any

import pytest

from harness import installed
from harness.sandbox import CLIENTS, Sandbox
from scenario import CHANGES, PRIVATE_LOGS, SHARED_LOGS, staged

FIXTURE = installed.ROOT / "tests/fixtures/notebook-2.3.2"

SESSIONS = "src/flask/sessions.py"
SESSIONS_ID = "src-flask-sessions-py-d8416795"
APP = "src/flask/app.py"
APP_ID = "src-flask-app-py-a0402e78"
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
TRAP_ID = "nested-edits-go-unnoticed"
SYMPTOM = "cart is empty again"
TRAP = {
    "type": "lesson",
    "kind": "trap",
    "title": "Nested edits go unnoticed",
    "body": "Only the top level is watched.",
    "incidentAliases": [SYMPTOM],
    "anchors": [{"path": SESSIONS, "symbols": ["save_session"]}],
    "verified": [SESSIONS],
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

    def hit(self, title: str) -> Any:
        hits = self.ask(f"search {shlex.quote(title)} --max 100 --no-index")["hits"]
        (hit,) = (hit for hit in hits if hit["title"] == title)
        return hit

    def states(self, title: str) -> dict[str, str]:
        return {anchor["path"]: anchor["state"] for anchor in self.hit(title)["anchors"]}

    def rendered(self) -> dict[str, str]:
        """Each note's Markdown by id, which is the npm tool's only view of a whole note."""
        folder = self.sandbox.project / ".coldstart/notebook/notes"
        # Both tools write there.
        shutil.rmtree(folder, ignore_errors=True)
        self.kb("render")
        return {file.stem: file.read_text() for file in folder.glob("[!_]*.md")}

    def assert_sound(self) -> None:
        assert self.ask("status")["warnings"] == 0
        findings = self.ask("lint --no-index")["findings"]
        assert [it for it in findings if it["check"] == "malformed"] == []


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


@pytest.fixture
def _sharing(ours: Tool) -> None:
    ours.kb("init --commit-notebook")


def hub(symbol: str, detail: str) -> dict[str, Any]:
    return {"type": "file-hub", "path": SESSIONS, "facets": [{"symbol": symbol, "detail": detail}]}


def summary(text: str) -> dict[str, Any]:
    return {"type": "file-single", "path": SESSIONS, "summary": text}


@pytest.mark.usefixtures("_sharing")
@pytest.mark.parametrize("starter", ["npm", "ours"])
def test_each_reads_and_extends_the_notes_of_the_other(starter: str, npm: Tool, ours: Tool) -> None:
    first, second = (npm, ours) if starter == "npm" else (ours, npm)
    first.write(hub("open_session", "Reads."), hub("get_cookie_name", "Wrong."), FLOW, ABSENCE)
    ours.kb("compact")
    flow_id = second.hit(FLOW["title"])["id"]
    assert second.facets() == {"open_session": "Reads.", "get_cookie_name": "Wrong."}

    wrong_facet = {"kind": "facet", "key": "get_cookie_name"}
    second.write(
        hub("save_session", "Writes."),
        {"op": "retract", "id": SESSIONS_ID, "target": wrong_facet},
        {"type": "flow", "id": flow_id, "summary": "Corrected afterwards."},
    )
    ours.kb("compact")

    for tool in first, second:
        assert tool.facets() == {"open_session": "Reads.", "save_session": "Writes."}
        assert tool.file_note()["state"] == "fresh"
        hit = tool.ask("search cookie lifecycle --no-index")["hits"][0]
        assert hit["id"] == flow_id
        assert "Corrected afterwards." in hit["page"]
        assert {it["path"]: it["state"] for it in hit["anchors"]} == {
            APP: "fresh",
            SESSIONS: "fresh",
        }
        status = tool.ask("status")
        assert status["byType"] == {"file": 1, "flow": 1, "lesson": 1}
        assert status["warnings"] == 0


@pytest.mark.usefixtures("_sharing")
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
    assert npm.ask("status")["total"] == 0
    ours.kb("compact")

    npm.assert_sound()
    assert npm.ask("status")["byType"] == {"file": 1, "flow": 1, "lesson": 5}
    absence, flow = (ours.ask(f"show {name}")["id"] for name in ["no-throttling", FLOW_ID])
    assert f"superseded_by: {flow}\n" in npm.rendered()[absence]
    assert npm.facets() == {"save_session": "Written afresh."}
    seen = npm.ask(f"lookup {SESSIONS}")["lessons"]
    assert sorted(lesson["gist"] for lesson in seen) == [f"A {kind}." for kind in kinds]


@pytest.mark.usefixtures("_sharing")
def test_the_npm_tool_follows_our_verifications(flask: Sandbox, npm: Tool, ours: Tool) -> None:
    ours.write(hub("open_session", "Reads."), hub("save_session", "Writes."), FLOW, TRAP)
    ours.kb("compact")
    flask.sh(
        f"sed -i 's/max_age = int(/max_age = round(/; s/httponly = /httponly = not /' {SESSIONS}"
    )
    assert npm.states(FLOW["title"]) == {APP: "fresh", SESSIONS: "changed"}

    ours.kb(f"verify {FLOW_ID}")
    ours.kb(f"verify {TRAP_ID}")
    ours.kb(f"verify {SESSIONS_ID} --symbol open_session")
    ours.kb("compact")
    npm.assert_sound()
    assert npm.states(FLOW["title"]) == {APP: "fresh", SESSIONS: "fresh"}
    assert npm.states(TRAP["title"]) == {SESSIONS: "fresh"}
    assert npm.facets() == {"open_session": "Reads.", "save_session": "Writes."}
    # A stamp repeats no text, and must not blank any.
    pages = npm.rendered()
    flow, trap = (pages[npm.hit(note["title"])["id"]] for note in [FLOW, TRAP])
    assert FLOW["summary"] in flow
    assert "signs the cookie" in flow
    assert TRAP["body"] in trap
    assert f"incidentAliases: [{json.dumps(SYMPTOM)}]" in trap
    # The npm tool has one stamp for a file. Ours for each facet outlasts the compaction.
    states = {facet["symbol"]: facet["state"] for facet in ours.file_note()["facets"]}
    assert states == {"open_session": "fresh", "save_session": "changed"}

    ours.kb(f"verify {SESSIONS_ID} --symbol save_session")
    ours.kb("compact")
    npm.assert_sound()
    assert npm.file_note()["state"] == ours.file_note()["state"] == "fresh"


@pytest.mark.usefixtures("_sharing")
def test_the_npm_tool_follows_our_corrections(npm: Tool, ours: Tool) -> None:
    ours.write(FLOW | {"invariants": ["Kept.", "Dropped."]}, TRAP, ABSENCE)
    ours.kb("compact")
    ours.write(
        {"id": TRAP_ID, "body": "Set `modified` yourself."},
        {"op": "retract", "id": FLOW_ID, "target": {"kind": "invariant", "key": "Dropped."}},
        {"op": "retract", "id": "no-throttling", "target": {"kind": "note"}},
    )
    ours.kb("compact")

    npm.assert_sound()
    pages = npm.rendered()
    trap, flow, absence = (
        pages[ours.ask(f"show {name}")["id"]] for name in [TRAP_ID, FLOW_ID, "no-throttling"]
    )
    assert "Set `modified` yourself." in trap
    assert TRAP["body"] not in trap
    # The npm tool drops the symptoms at any new text that does not say them again.
    assert f"incidentAliases: [{json.dumps(SYMPTOM)}]" in trap
    assert "Kept." in flow
    assert "Dropped." not in flow
    assert "status: retracted" in absence
    # It would print any field that it does not know.
    assert not any("target:" in page for page in pages.values())


@pytest.mark.usefixtures("_sharing")
def test_the_npm_tool_reads_a_private_note_once_it_is_shared(npm: Tool, ours: Tool) -> None:
    ours.write(summary("For the team."))
    for spec in hub("open_session", "Mine."), FLOW, TRAP, ABSENCE:
        ours.kb(f"write --private --force {shlex.quote(json.dumps(spec))}")
    ours.kb(f"share {FLOW_ID}")
    ours.kb("compact")
    assert npm.ask("status")["byType"] == {"file": 1, "flow": 1, "lesson": 0}
    assert npm.facets() == {}

    ours.kb("share --all")
    ours.kb("compact")
    npm.assert_sound()
    assert npm.ask("status")["byType"] == {"file": 1, "flow": 1, "lesson": 2}
    assert npm.facets() == {"open_session": "Mine."}
    assert npm.states(FLOW["title"]) == {APP: "fresh", SESSIONS: "fresh"}
    pages = npm.rendered()
    assert "For the team." in pages[SESSIONS_ID]
    assert SYMPTOM in pages[npm.hit(TRAP["title"])["id"]]
    assert ours.ask("status")["private"] == 0


@pytest.mark.parametrize("flag", ["", "--commit-notebook"], ids=["private", "shared"])
@pytest.mark.parametrize("init", ["init --client claude --experience cli", "kb init"])
def test_our_first_write_keeps_a_notebook_of_the_npm_tool(
    init: str, flag: str, flask: Sandbox, npm: Tool, ours: Tool
) -> None:
    def view(tool: Tool) -> dict[tuple[str, str], str]:
        """The state of each active note on each file."""
        return {
            (note["id"], entry["path"]): note["state"]
            for entry in tool.ask(f"status --paths {APP},{SESSIONS}")["paths"]
            for note in entry["notes"]
            if note["status"] == "active"
        }

    is_private = not flag
    flask.sh(f"{npm.program} {init} {flag}")
    assert (".coldstart/" in flask.sh("cat .gitignore 2>/dev/null || true").split()) == is_private
    npm.write(
        hub("open_session", "Reads."),
        FLOW,
        ABSENCE,
        {"type": "flow", "id": FLOW_ID, "summary": "Corrected.", "incidentAliases": [SYMPTOM]},
        {"type": "file-single", "path": APP, "summary": "Withdrawn."},
        {"op": "retract", "id": APP_ID, "target": {"kind": "note"}},
    )
    flask.sh(f"sed -i 's/ctx = request_ctx._get_current_object()/ctx = None/' {APP}")
    flask.sh("git add -A && git commit -qm 'Use the npm tool'")
    logs = flask.sh(f"cat {SHARED_LOGS}/*")
    theirs = view(npm)
    assert theirs == {
        (FLOW_ID, APP): "changed",
        (FLOW_ID, SESSIONS): "fresh",
        (SESSIONS_ID, SESSIONS): "fresh",
    }
    assert ours.ask("status")["byType"] == npm.ask("status")["byType"]
    assert view(ours) == theirs
    ids = [SESSIONS_ID, FLOW_ID, "no-throttling", APP_ID]
    before = {name: ours.ask(f"show {name}") for name in ids}
    assert before[FLOW_ID]["summary"] == "Corrected."
    assert before[FLOW_ID]["incidentAliases"] == [SYMPTOM]
    assert before[APP_ID]["status"] == "retracted"
    assert view(npm) == theirs, "reading moves nothing"

    ours.write({"type": "file-single", "path": "src/flask/ctx.py", "summary": "Our first."})

    assert {name: ours.ask(f"show {name}") for name in before} == before
    ours.assert_sound()
    if is_private:
        assert staged(flask) == ""
        assert list(flask.project.glob(f"{SHARED_LOGS}/*")) == []
        assert set(logs.splitlines()) < set(flask.sh(f"cat {PRIVATE_LOGS}/*").splitlines())
        flask.sh("git clean -xdfq")
        assert view(ours) == theirs
    else:
        assert "Our first." in staged(flask)
        changed = flask.sh("git diff --cached --name-only").split()
        assert all(path.startswith(CHANGES) for path in changed), changed
        assert view(npm) == theirs


@pytest.mark.usefixtures("_sharing")
def test_a_stamp_that_the_npm_tool_renews_replaces_ours(
    flask: Sandbox, npm: Tool, ours: Tool
) -> None:
    ours.write(summary("Signs with SHA-1."))
    ours.kb("compact")
    flask.sh(f"sed -i s/hashlib.sha1/hashlib.sha256/ {SESSIONS}")
    assert ours.file_note()["state"] == "changed"

    npm.write(summary("Signs with SHA-256."))
    assert ours.file_note()["state"] == "fresh"

    # Our older stamp matches this text again, and must not vouch for the newer claim.
    flask.sh(f"git checkout {SESSIONS}")
    assert ours.file_note()["state"] == "changed"

    ours.kb(f"verify {SESSIONS_ID}")
    ours.kb("compact")
    assert npm.file_note()["state"] == "fresh"


def test_a_notebook_of_the_npm_tool_has_the_same_anchor_states(flask: Sandbox, ours: Tool) -> None:
    shutil.copytree(FIXTURE / "logs", flask.project / SHARED_LOGS)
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
