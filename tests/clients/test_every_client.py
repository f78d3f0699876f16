"""The loop in each client, wired by project and globally, and what the clients' wiring carries."""

import pytest

from harness.sandbox import Sandbox
from harness.turn import Call
from harness.wiring import Scope
from scenario import (
    CAPTURE,
    CHECK,
    EDITED_FILE,
    GUIDE,
    NEARBY_NOTE,
    NEARBY_TEXT,
    NOTED_FILE,
    NOTED_SYMBOL,
    QUESTION,
    RECALL,
    RULE,
    SUMMARY,
    Client,
    kb_write,
    kb_write_text,
    listed,
    only,
    read_and_edit,
    write_note,
    write_rule,
)

# The other files run Claude Code and Codex, wired by project.
OTHERS = ["gemini", "copilot", "opencode"]
ALL = ["claude", "codex", *OTHERS]

PASSING_TEST = """\
import unittest

class Passing(unittest.TestCase):
    def test_nothing(self):
        pass
"""
LEARNED = "The word off also turns debugging off."


@pytest.mark.parametrize(
    ("client", "scope"),
    [(name, "project") for name in OTHERS] + [(name, "global") for name in ALL],
    indirect=["client"],
)
def test_recall_then_capture(flask: Sandbox, client: Client, scope: Scope) -> None:
    flask.write("check.py", CHECK)
    flask.write("passing.py", PASSING_TEST)
    flask.sh("git add -A && git commit -qm Checks")
    client.init("cli", scope)
    write_rule(flask)
    write_note(flask)
    flask.sh(kb_write(NEARBY_NOTE))
    symptom = "symptom: the staging ledger is locked by process 17"
    flask.sh(kb_write_text("trap: Name a stage", "applies to: check.py", symptom, "Set STAGE=1."))
    save = kb_write({"type": "file-single", "path": EDITED_FILE, "summary": LEARNED})
    with client.session() as session:
        turn = session.prompt(
            QUESTION,
            client.read(NEARBY_NOTE["path"]),
            client.bash("python3 check.py"),
            *read_and_edit(client),
            client.bash("python3 -B -m unittest passing"),
            client.bash(save),
        )

    for text in [GUIDE, RULE, SUMMARY]:
        assert turn.after(0).new.count(text) == turn.context.count(text) == 1, text
    assert NEARBY_TEXT in only(turn.after(1).blocks(RECALL))
    assert "Set STAGE=1." in only(turn.after(2).blocks(RECALL))
    assert turn.blocks(CAPTURE) == turn.after(5).blocks(CAPTURE)
    request = only(turn.blocks(CAPTURE))
    assert EDITED_FILE in listed(request)
    assert LEARNED in flask.sh(f"coldstart kb lookup {EDITED_FILE}")
    for ours in [turn.after(0).new.partition(GUIDE)[2], request]:
        assert "&lt;" not in ours
        assert "&gt;" not in ours
    if scope == "global":
        assert flask.sh("git status --porcelain -uall") == f" M {EDITED_FILE}\n"


@pytest.mark.parametrize("client", ALL, indirect=True)
def test_global_wiring_leaves_other_folders_alone(flask: Sandbox, client: Client) -> None:
    def is_silent(cwd: str) -> bool:
        with client.session(cwd=cwd) as session:
            turn = session.prompt(QUESTION, client.bash(f"cat {NOTED_FILE}"))
        assert NOTED_SYMBOL in turn.outputs[0]
        ours = [GUIDE, RULE, SUMMARY, RECALL]
        return not any(text in turn.context for text in ours)

    client.init("cli", "global")
    write_rule(flask)
    write_note(flask)
    flask.sh(f"mkdir ../plain && cp --parents {NOTED_FILE} ../plain")
    plain = flask.sh("find ../plain")
    assert is_silent("../plain")
    assert flask.sh("find ../plain") == plain

    flask.sh("coldstart unwire")
    opted_out = flask.snapshot()
    assert is_silent(".")
    after = flask.snapshot()
    after.pop(".git/opencode", None)  # OpenCode keeps its name for the project there.
    assert after == opted_out
    assert flask.sh("git status --porcelain -uall") == ""


@pytest.mark.parametrize("scope", ["project", "global"])
@pytest.mark.parametrize("client", OTHERS, indirect=True)
def test_our_tools_and_commands(flask: Sandbox, client: Client, scope: Scope) -> None:
    client.init("mcp", scope)
    with client.session() as session:
        work = session.prompt(
            "Look around.",
            client.mcp("find", query=NOTED_SYMBOL),
            client.read("src/flask/logging.py"),
        )
        # In Copilot's prompt mode the model has to load a skill by itself.
        load = [Call("skill", {"skill": "capture-notes"})] if client.name == "copilot" else []
        asked = session.prompt("/capture-notes", *load, client.bash("coldstart capture"))

    assert NOTED_FILE in work.outputs[0]
    assert work.context.count(GUIDE) == 1
    assert "`coldstart` MCP server" in work.context
    assert "Run `coldstart capture` in the shell." in asked.after(len(load)).new
    assert listed(only(asked.blocks(CAPTURE))) == {"src/flask/logging.py"}


@pytest.mark.parametrize("client", OTHERS, indirect=True)
def test_a_rule_reaches_a_subagent_and_outlives_compaction(flask: Sandbox, client: Client) -> None:
    client.init()
    write_rule(flask)
    report = "Nothing else reads the flag."
    with client.session() as session:
        start = session.prompt(
            "Delegate this.",
            *client.delegate("Look around."),
            subagent=[client.read("README.md"), report],
        )
        session.compact()
        later = session.prompt("Go on.")

    assert start.subagent.context.count(RULE) == 1
    assert report in start.outputs[0]
    assert report not in later.context
    assert later.context.count(RULE) == 1
    assert later.context.count(GUIDE) == 1
