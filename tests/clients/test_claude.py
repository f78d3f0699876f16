"""coldstart as a Claude Code user meets it, on Flask's source."""

import json
import re

from harness.claude import Claude, bash, edit, read
from harness.sandbox import Sandbox

INIT = "coldstart init --client claude --experience cli"
RECALL = "coldstart-notes"
CAPTURE = "coldstart-capture"

NOTED_FILE = "src/flask/sessions.py"
NOTED_SYMBOL = "get_signing_serializer"
SUMMARY = "The current secret key must come last, because itsdangerous signs with the last key."
NOTE = {
    "type": "file-single",
    "path": NOTED_FILE,
    "summary": SUMMARY,
    "identityAliases": ["cookie signing", "key rotation"],
    "anchors": [{"path": NOTED_FILE, "symbols": [NOTED_SYMBOL]}],
}


def test_the_whole_loop(flask: Sandbox, claude: Claude) -> None:
    flask.sh(INIT)
    note_id = the_agent_is_guided_to_the_code_and_writes_a_note(flask, claude)
    a_prompt_naming_the_symbol_brings_the_note(claude, note_id)
    an_unrelated_prompt_brings_nothing(claude, note_id)
    a_commit_brings_one_worklist_of_the_files_read(claude)
    find_shows_the_note_as_fresh_until_the_symbol_changes(claude)


def the_agent_is_guided_to_the_code_and_writes_a_note(flask: Sandbox, claude: Claude) -> str:
    with claude.session() as session:
        turn = session.prompt(
            "How are session cookies signed?",
            bash(f"coldstart find {NOTED_SYMBOL}"),
            bash(f"coldstart gs {NOTED_FILE}"),
            bash(f"coldstart kb write - <<'EOF'\n{json.dumps(NOTE, indent=2)}\nEOF"),
        )

    guide = (flask.project / ".claude/rules/coldstart.md").read_text()
    heading = first(r"^#.*", guide)
    assert heading.startswith("# coldstart")
    assert heading in "\n".join(turn.requests[0].new)

    found, outline, written = turn.outputs
    assert first(r"[\w/]+\.py\b", found) == NOTED_FILE, found
    assert "SecureCookieSessionInterface" in outline
    assert NOTED_SYMBOL in outline
    assert "src/flask/app.py" in outline, "an importer of the file"
    return first(r"kb write: put → (\S+)", written)


def a_prompt_naming_the_symbol_brings_the_note(claude: Claude, note_id: str) -> None:
    with claude.session() as session:
        turn = session.prompt(f"Why does {NOTED_SYMBOL} build a list?")

    recalled = only(turn.blocks(RECALL))
    assert SUMMARY in recalled
    assert note_id in recalled
    assert "[fresh]" in recalled


def an_unrelated_prompt_brings_nothing(claude: Claude, note_id: str) -> None:
    # A new session, so that silence cannot come from the note having been shown already.
    with claude.session() as session:
        turn = session.prompt("Suggest a name for my sourdough starter.")

    assert turn.blocks(RECALL) == []
    assert SUMMARY not in turn.context
    assert note_id not in turn.context


def a_commit_brings_one_worklist_of_the_files_read(claude: Claude) -> None:
    with claude.session() as session:
        work = session.prompt(
            "Accept 'off' as a false value of the debug flag, and commit.",
            read("src/flask/config.py"),
            read("src/flask/helpers.py"),
            bash("cd src/flask && cat logging.py signals.py"),
            bash("grep -Hn get_debug_flag cli.py"),
            edit("src/flask/helpers.py", '{"0", "false", "no"}', '{"0", "false", "no", "off"}'),
            bash("git commit -m 'Accept off' helpers.py"),
        )
        next_prompt = session.prompt("Thanks. Anything else?")
        prompt_after = session.prompt("Good, that is all.")

    _, _, printed, grepped, _, committed = work.outputs
    assert "def create_logger" in printed
    assert "cli.py:24:" in grepped
    assert "1 file changed" in committed

    # The request may ride on the commit's result or on the next prompt.
    worklist = only(work.blocks(CAPTURE) + next_prompt.blocks(CAPTURE))
    assert set(re.findall(r"^- ([\w/]+\.py)\b", worklist, re.MULTILINE)) == {
        "src/flask/config.py",
        "src/flask/helpers.py",
        "src/flask/logging.py",
        "src/flask/signals.py",
    }
    assert prompt_after.blocks(CAPTURE) == []


def find_shows_the_note_as_fresh_until_the_symbol_changes(claude: Claude) -> None:
    with claude.session() as session:
        turn = session.prompt(
            "Put the newest entry first.",
            bash(f"coldstart find {NOTED_SYMBOL}"),
            read(NOTED_FILE),
            edit(NOTED_FILE, "keys.append(app.secret_key)", "keys.insert(0, app.secret_key)"),
            bash(f"coldstart find {NOTED_SYMBOL}"),
        )

    before, _, _, after = turn.outputs
    assert "[fresh]" in first(r"Summary:.*", before)
    assert "evidence changed" in first(r"Summary:.*", after)
    assert "[fresh]" not in after


USER_SETTINGS = """\
{
\t"permissions": { "allow": ["Bash(tox:*)"] },
\t"hooks": {
\t\t"UserPromptSubmit": [
\t\t\t{ "hooks": [{ "type": "command", "command": "echo The user hook ran." }] }
\t\t]
\t},
\t"cleanupPeriodDays":   30
}"""


def test_unwire_returns_every_byte(flask: Sandbox, claude: Claude) -> None:
    flask.write(".claude/settings.json", USER_SETTINGS)
    flask.write(".claude/rules/style.md", "# House style\n\nPrefer small functions.\n")
    flask.write(".gitignore", "*.pyc\r\n.venv/")
    flask.write(".gitattributes", "*.png binary")
    before = flask.snapshot()

    flask.sh(INIT)
    assert flask.snapshot()[".claude/settings.json"] != before[".claude/settings.json"]
    # Real use leaves an index and session state, which must go too.
    with claude.session() as session:
        wired = session.prompt("Look around.", bash("coldstart find Blueprint"), read(NOTED_FILE))
    assert "# coldstart" in wired.new
    assert "The user hook ran." in wired.new
    assert "Prefer small functions." in wired.new

    flask.sh("coldstart unwire")
    assert not (flask.project / ".coldstart").exists()
    assert flask.snapshot() == before


def first(pattern: str, text: str) -> str:
    """The first match of `pattern`, or of its group if it has one."""
    matches = re.findall(pattern, text, re.MULTILINE)
    assert matches, f"nothing matches {pattern!r} in:\n{text}"
    return matches[0]


def only(blocks: list[str]) -> str:
    assert len(blocks) == 1, f"the model received {len(blocks)} such blocks: {blocks}"
    return blocks[0]
