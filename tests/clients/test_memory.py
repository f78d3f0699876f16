"""Rules, corrections and hard-won commands are saved and come back, in each client."""

import re

from harness.claude import Claude, bash
from harness.sandbox import Sandbox
from harness.turn import Call
from scenario import (
    CAPTURE,
    CHECK,
    EDITED_FILE,
    RECALL,
    RULE,
    Client,
    kb_write_text,
    only,
    read_and_edit,
)

REMEMBER = "coldstart-remember"


def test_a_stated_rule_starts_each_later_context(flask: Sandbox, client: Client) -> None:
    client.init()
    save = kb_write_text("rule: No tox", "applies to: .", "stated by: user", RULE)
    with client.session() as session:
        told = session.prompt("No! Never run tox. Remember that.", client.bash(save))
    with client.session() as session:
        start = session.prompt("Hello.", *client.delegate("Look around."))
        session.compact()
        later = session.prompt("Go on.")

    assert "coldstart kb write" in only(told.blocks(REMEMBER))
    for turn in [start, start.subagent, later]:
        assert f"(rule, stated by the user): {RULE}" in turn.blocks(RECALL)[-1]


def test_a_rule_for_a_folder_comes_with_a_file_in_it(flask: Sandbox, client: Client) -> None:
    client.init()
    flask.sh(kb_write_text("rule: No tox", "applies to: src/flask/", RULE))
    with client.session() as session:
        elsewhere = session.prompt("Look around.", client.read("README.md"))
        inside = session.prompt("Go on.", client.read(EDITED_FILE))

    assert elsewhere.blocks(RECALL) == []
    assert RULE in only(inside.blocks(RECALL))


def test_a_hard_won_command_is_asked_for_and_recalled(flask: Sandbox, client: Client) -> None:
    flask.write("check.py", CHECK)
    client.init()
    failing = client.bash("python3 check.py")
    symptom = "symptom: the staging ledger is locked by process 17"
    save = kb_write_text("trap: Name a stage", "applies to: check.py", symptom, "Set STAGE=1.")
    with client.session() as session:
        working = client.bash("STAGE=1 python3 check.py")
        first = session.prompt("Run the check.", failing, working, client.bash(save))
    for command in [failing, client.bash("python3 check.py 2>&1 | tail -1")]:
        with client.session() as session:
            again = session.prompt("Run it.", command, command)
        assert "Set STAGE=1." in only(again.blocks(RECALL))

    assert "symptom:" in only(first.blocks(REMEMBER))


def test_the_requests_example_needs_no_permission(flask: Sandbox, claude: Claude) -> None:
    claude.init()
    example = re.search(r"(?ms)^coldstart kb write - .*?^END$", flask.sh("coldstart capture"))
    assert example
    command = re.sub("applies to: .*", "applies to: src/", example[0])
    command = command.replace("PATH SYMBOL", f"{EDITED_FILE} get_debug_flag")
    for title in ["It's `$HOME`", 'Say "no"', "Go (slowly) & stop"]:
        command = command.replace("TITLE", title, 1)
    with claude.session(allow=()) as session:
        turn = session.prompt("Save it.", bash(command))

    assert claude.denials() == []
    assert turn.outputs[0].count("kb write: put") == 3


def test_tests_in_the_background_have_not_passed(flask: Sandbox, claude: Claude) -> None:
    claude.init()
    started = Call("Bash", {"command": "python3 -m unittest", "run_in_background": True})
    with claude.session() as session:
        turn = session.prompt("Change it.", *read_and_edit(claude), started)

    assert "background" in turn.outputs[-1]
    assert turn.blocks(CAPTURE) == []
