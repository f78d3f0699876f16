"""Several clients in one repository: they read each other's files, and share one notebook."""

from harness.claude import Claude
from harness.codex import Codex
from harness.copilot import Copilot
from harness.gemini import Gemini
from harness.sandbox import Sandbox
from harness.wiring import init_command
from scenario import (
    GUIDE,
    NEARBY_NOTE,
    NEARBY_TEXT,
    QUESTION,
    RULE,
    SUMMARY,
    Client,
    kb_write,
    write_note,
    write_rule,
)

EVERY_CLIENT = "claude,codex,cursor,gemini,copilot,opencode"

# For each client, the file that it writes a note on.
FILES = {
    "claude": "src/flask/logging.py",
    "codex": "src/flask/signals.py",
    "gemini": "src/flask/globals.py",
    "copilot": "src/flask/views.py",
    "opencode": "src/flask/typing.py",
}


def repeats(client: Client) -> list[int]:
    """How often a session is told the guide, the rule, a prompt's note and a file's note."""
    with client.session() as session:
        turn = session.prompt(QUESTION, client.read(NEARBY_NOTE["path"]))
    return [turn.context.count(text) for text in [GUIDE, RULE, SUMMARY, NEARBY_TEXT]]


def write_notes(flask: Sandbox) -> None:
    write_rule(flask)
    write_note(flask)
    flask.sh(kb_write(NEARBY_NOTE))


def test_with_all_wired_twice_each_is_told_once(
    flask: Sandbox, clients: list[Client], codex: Codex
) -> None:
    flask.sh(init_command(EVERY_CLIENT, "cli", "project"))
    flask.sh(init_command(EVERY_CLIENT, "cli", "global"))
    codex.trust_hooks()
    write_notes(flask)

    told = {client.name: repeats(client) for client in clients}
    assert told == {client.name: [1, 1, 1, 1] for client in clients}
    assert codex.complaints() == []


def test_global_wiring_answers_where_the_projects_is_not_loaded(
    flask: Sandbox, gemini: Gemini, copilot: Copilot
) -> None:
    flask.sh(init_command(EVERY_CLIENT, "cli", "project"))
    flask.sh(init_command(EVERY_CLIENT, "cli", "global"))
    write_notes(flask)
    # Copilot skips the hooks of an untrusted project, and Gemini those above its first folder.
    flask.write_home(".copilot/config.json", "{}")
    for client, cwd in [(copilot, "."), (gemini, "src/flask")]:
        with client.session(cwd=cwd) as session:
            told = session.prompt(QUESTION).context
        assert [told.count(text) for text in [GUIDE, RULE, SUMMARY]] == [1, 1, 1], client.name


def test_copilot_is_told_once_through_claude_codes_files(
    flask: Sandbox, claude: Claude, copilot: Copilot
) -> None:
    claude.init()
    write_notes(flask)
    assert repeats(copilot) == [1, 1, 1, 1]


def test_a_note_from_one_client_arrives_in_the_others(
    flask: Sandbox, clients: list[Client], codex: Codex
) -> None:
    flask.sh(init_command(EVERY_CLIENT, "cli", "global"))
    codex.trust_hooks()
    summaries = {name: f"This was found out in a session of {name}." for name in FILES}
    for client in clients:
        note = {
            "type": "file-single",
            "path": FILES[client.name],
            "summary": summaries[client.name],
        }
        with client.session() as session:
            session.prompt("Save a note.", client.bash(kb_write(note)))

    for client in clients:
        with client.session() as session:
            turn = session.prompt("Look around.", *map(client.read, FILES.values()))
        missed = [name for name, summary in summaries.items() if summary not in turn.new]
        assert missed == [], f"in {client.name}"
    assert flask.sh("git status --porcelain -uall") == ""
