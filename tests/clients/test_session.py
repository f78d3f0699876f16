"""When notes and capture requests reach the model in the course of a session, in each client."""

import re

from harness.sandbox import Sandbox
from harness.turn import Turn
from scenario import (
    CAPTURE,
    EDITED_FILE,
    NOTED_FILE,
    NOTED_SYMBOL,
    QUESTION,
    RECALL,
    SETTLE,
    SUMMARY,
    Client,
    first,
    kb_write,
    listed,
    only,
    read_and_edit,
    write_note,
)


def arrivals(turn: Turn, tag: str) -> list[int]:
    """For each `<tag>` block, how many replies the model had given in the turn before it came."""
    return [
        replies
        for replies, request in enumerate(turn.requests)
        for _ in Turn([request], turn.lane).blocks(tag)
    ]


def test_a_note_comes_once_a_context(flask: Sandbox, client: Client) -> None:
    client.init()
    note_id = write_note(flask)
    with client.session() as session:
        touched = session.prompt(
            "Look around.",
            client.bash(f"grep -n secret_key {NOTED_FILE}"),
            client.read(NOTED_FILE),
            client.bash(f"cat {NOTED_FILE}"),
        )
        asked = session.prompt(QUESTION)
        session.compact()
        asked_again = session.prompt(QUESTION)
        session.compact()
        touched_again = session.prompt("Look around.", client.read(NOTED_FILE))

    assert arrivals(touched, RECALL) == [2]
    recalled = only(touched.blocks(RECALL))
    assert SUMMARY in recalled
    assert note_id in recalled
    assert len(recalled.encode()) <= 600
    assert asked.blocks(RECALL) == []
    assert SUMMARY in only(asked_again.blocks(RECALL))
    assert SUMMARY in only(touched_again.blocks(RECALL))


def test_a_commit_carries_the_request(flask: Sandbox, client: Client) -> None:
    client.init()
    note_id = write_note(flask)
    # Codex's own sandbox forbids commits.
    options = {"mode": "danger-full-access"} if client.name == "codex" else {}
    line = "        keys.append(app.secret_key)  # itsdangerous expects current key at top"
    with client.session(**options) as session:
        work = session.prompt(
            "Put the newest entry first, and commit.",
            *read_and_edit(client),
            client.read(NOTED_FILE),
            client.edit(NOTED_FILE, line, "        keys.insert(0, app.secret_key)"),
            client.bash("git commit -m 'Nothing is staged'"),
            client.bash(f"git commit -m Reorder {NOTED_FILE}"),
        )
        after = session.prompt("Anything else?", client.bash(f"coldstart find {NOTED_SYMBOL}"))

    assert "1 file changed" in work.outputs[-1]
    assert arrivals(work, CAPTURE) == arrivals(work, SETTLE) == [6]
    request = only(work.blocks(CAPTURE))
    assert listed(request) == {EDITED_FILE}
    assert re.search(rf"(?s){note_id}.*\+ +keys\.insert", only(work.blocks(SETTLE)))
    assert len(request.encode()) <= 3000
    assert after.blocks(CAPTURE) == []
    assert "evidence changed" in first(r"Summary:.*", after.outputs[0])


def test_an_edit_that_breaks_a_note_is_answered(flask: Sandbox, client: Client) -> None:
    client.init()
    facet = {"symbol": "get_debug_flag", "detail": "'false' in any case turns it off."}
    flask.sh(kb_write({"type": "file-hub", "path": EDITED_FILE, "facets": [facet]}))
    line = '    return bool(val and val.lower() not in {"0", "false", "no"})'
    with client.session() as session:
        edit = client.edit(EDITED_FILE, line, line.replace('"false", ', ""))
        turn = session.prompt("Drop one value.", client.read(EDITED_FILE), edit)
        call = first(r"^coldstart kb write '.*'$", only(turn.blocks(SETTLE)))
        session.prompt("Go on.", client.bash(call.replace("…", "Only 0 and no turn it off.")))

    assert arrivals(turn, SETTLE) == [2]
    assert "[fresh] get_debug_flag: Only 0" in flask.sh(f"coldstart kb lookup {EDITED_FILE}")


DEBUG_TEST = f"""\
import pathlib, unittest

class Debug(unittest.TestCase):
    def test_off(self):
        self.assertTrue('"off"' in pathlib.Path("{EDITED_FILE}").read_text())

    def test_broken(self):
        self.fail()
"""


def test_only_a_passing_test_run_carries_the_request(flask: Sandbox, client: Client) -> None:
    flask.write("check.py", DEBUG_TEST)
    client.init()
    passing = client.bash("python3 -m unittest check.Debug.test_off")
    with client.session() as session:
        turn = session.prompt(
            "Accept 'off' as a false value.",
            *read_and_edit(client),
            client.bash("python3 -m unittest check"),
            passing,
            passing,
        )

    assert ["FAILED" in output for output in turn.outputs[2:]] == [True, False, False]
    assert arrivals(turn, CAPTURE) == [4]
    assert listed(only(turn.blocks(CAPTURE))) == {EDITED_FILE}


def test_a_subagent_is_helped_and_its_report_is_intact(flask: Sandbox, client: Client) -> None:
    client.init()
    write_note(flask)
    # Even this setting must not prolong a subagent, whose last message is its report.
    flask.write(".coldstart/config.toml", "capture.at_stop = true\n")
    report = "The flag accepts off now. Nothing else reads it."
    with client.session() as session:
        turn = session.prompt(
            QUESTION,
            *client.delegate("Change the flag."),
            subagent=[client.read(NOTED_FILE), *read_and_edit(client), report],
        )

    helper = turn.subagent
    assert "\n".join(helper.requests[0].new).count("To locate code here, run `coldstart find") == 1
    # The parent has been shown the note already, but in a context of its own.
    assert SUMMARY in only(turn.blocks(RECALL))
    assert arrivals(helper, RECALL) == [1]
    assert SUMMARY in only(helper.blocks(RECALL))
    assert len(helper.requests) == 4
    assert report in turn.new


def test_resume_offers_the_open_worklist(flask: Sandbox, client: Client) -> None:
    client.init()
    with client.session() as session:
        work = session.prompt("Accept 'off' as a false value.", *read_and_edit(client))
    kept = flask.project / f".coldstart/notebook/.worklist-{session.id}-main.md"
    assert listed(kept.read_text()) == {EDITED_FILE}
    with client.session() as stranger:
        elsewhere = stranger.prompt("Hello.")
    with client.session(resume=session) as resumed:
        back = resumed.prompt("Where were we?")
        later = resumed.prompt("Thanks.")

    assert work.blocks(CAPTURE) == []
    assert elsewhere.blocks(CAPTURE) == []
    assert listed(only(back.blocks(CAPTURE))) == {EDITED_FILE}
    assert later.blocks(CAPTURE) == []


def test_at_stop_asks_once(flask: Sandbox, client: Client) -> None:
    client.init()
    flask.write(".coldstart/config.toml", "capture.at_stop = true\n")
    with client.session() as session:
        trivial = session.prompt("Hello.")
        work = session.prompt("Accept 'off'.", *read_and_edit(client), "Changed.", "No notes.")
        later = session.prompt("Thanks.")

    assert [len(turn.requests) for turn in (trivial, work, later)] == [1, 4, 1]
    request = "\n".join(work.requests[-1].new)
    assert listed(request) == {EDITED_FILE}
    assert "coldstart kb write" in request
    assert listed(later.new) == set()


def test_a_pipe_does_not_make_failing_tests_pass(flask: Sandbox, client: Client) -> None:
    flask.write("check.py", DEBUG_TEST)
    client.init()
    with client.session() as session:
        turn = session.prompt(
            "Accept 'off' as a false value.",
            *read_and_edit(client),
            client.bash("python3 -m unittest check 2>&1 | tail -5"),
            client.bash("python3 -m unittest check.Debug.test_off 2>&1 | tail -5"),
        )
    assert arrivals(turn, CAPTURE) == [4]


def test_capture_lists_the_work_of_a_subagent(client: Client) -> None:
    client.init()
    with client.session() as session:
        turn = session.prompt(
            "Delegate.",
            *client.delegate("Change the flag."),
            subagent=[*read_and_edit(client), client.bash("coldstart capture")],
        )
    assert listed(only(turn.subagent.blocks(CAPTURE))) == {EDITED_FILE}
