"""What the other tests take on trust: the sandbox is sealed, and old text is told from new."""

import json
from pathlib import Path

import pytest

from harness.claude import Claude, bash
from harness.sandbox import Sandbox
from harness.turn import Call


def add_prompt_hook(sandbox: Sandbox, command: str) -> None:
    hooks = {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": command}]}]}
    sandbox.write(".claude/settings.json", json.dumps({"hooks": hooks}))


def test_the_agent_sees_only_the_sandbox(claude: Claude, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("FROM_OUTSIDE", "1")
    with claude.session() as session:
        turn = session.prompt(
            "Look around.",
            bash("awk -F: 'NR > 2 { print $1 }' /proc/net/dev"),
            bash("env"),
            bash("readlink /proc/self/ns/pid"),
        )

    interfaces, environment, processes = turn.outputs
    assert interfaces.split()[0] == "lo"
    assert "HOME=/home/dev\n" in environment
    assert "FROM_OUTSIDE" not in environment
    assert str(Path("/proc/self/ns/pid").readlink()) not in processes


def test_injected_text_is_new_only_in_the_turns_that_inject_it(
    sandbox: Sandbox, claude: Claude
) -> None:
    add_prompt_hook(sandbox, "if grep -q inject; then echo '<mark>same text</mark>'; fi")
    with claude.session() as session:
        first = session.prompt("Please inject.", bash("echo one"), bash("echo two"))
        repeated = session.prompt("Please inject.")
    with claude.session(resume=session) as resumed:
        quiet = resumed.prompt("Stay quiet.")
        resumed.compact()
        compacted = resumed.prompt("Stay quiet.")

    assert first.blocks("mark") == ["same text"]
    assert repeated.blocks("mark") == ["same text"]
    assert quiet.blocks("mark") == []
    assert quiet.context.count("<mark>") == 2
    assert "<mark>" not in compacted.context


def test_a_subagent_is_recorded_apart_from_its_parent(claude: Claude) -> None:
    task = {"description": "Count", "prompt": "Multiply.", "run_in_background": False}
    with claude.session() as session:
        turn = session.prompt(
            "Delegate.",
            Call("Agent", task),
            subagent=[bash("echo product=$((6 * 7))"), "My report."],
        )

    assert "product=42" in turn.subagent.new
    assert "product=42" not in turn.new
    assert "My report." in turn.outputs[0]


def test_a_discarded_prompt_does_not_pass_for_silence(sandbox: Sandbox, claude: Claude) -> None:
    add_prompt_hook(sandbox, "exit 2")
    with claude.session() as session, pytest.raises(AssertionError, match="no main request"):
        session.prompt("Hello.").blocks("mark")
