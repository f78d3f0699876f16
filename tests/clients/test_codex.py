"""What is particular to Codex: trust in hooks, skills, its sandbox and its Stop prompt."""

import re

import pytest

from harness.codex import Codex, bash, read
from harness.sandbox import Sandbox
from scenario import (
    CAPTURE,
    CHANGES,
    GUIDE,
    NOTE,
    NOTED_FILE,
    PERSONAL_NOTE,
    PERSONAL_TEXT,
    PRIVATE_LOGS,
    QUESTION,
    RECALL,
    SUMMARY,
    first,
    kb_write,
    listed,
    only,
    read_and_edit,
    staged,
    write_note,
)

INIT = "coldstart init --client codex --experience cli"
MAIN = "."
WORKTREE = "../worktree"
OUTBOX = ".coldstart/outbox/.raw"


def test_doctor_follows_the_trust_that_codex_gives(flask: Sandbox, codex: Codex) -> None:
    def doctor() -> str:
        return first(r"^codex: .*(?:\n  .*)*", flask.sh("coldstart doctor"))

    def trust() -> list[str]:
        listing = codex.listing("hooks")
        assert listing["warnings"] == listing["errors"] == []
        return [hook["trustStatus"] for hook in listing["hooks"]]

    settings = flask.home / ".codex/config.toml"
    trusting = settings.read_text()
    settings.write_text(trusting.partition("[projects.")[0])
    for advice in flask.sh(INIT), doctor():
        assert "trust the project" in advice
        assert "trust our 7 hooks" in advice
    write_note(flask)

    settings.write_text(trusting)
    assert trust() == ["untrusted"] * 7
    with codex.session() as session:
        assert session.prompt(QUESTION).blocks(RECALL) == []
    assert "trust the project" not in doctor()
    assert "trust our 7 hooks" in doctor()
    assert "never seen running" in doctor()

    codex.trust_hooks()
    assert "to do" not in doctor()
    assert "trust" not in flask.sh(INIT)
    flask.sh("coldstart init --client codex,claude --experience mcp")
    assert trust() == ["trusted"] * 7

    with codex.session() as session:
        turn = session.prompt(QUESTION, read("README.md"))
    assert SUMMARY in only(turn.blocks(RECALL))
    for event in "SessionStart", "UserPromptSubmit", "PostToolUse", "Stop":
        first(rf"last fired: .*\b{event} \d{{4}}-\d\d-\d\dT", doctor())
    assert codex.complaints() == []


def test_the_skills_load_and_capture_works_read_only(flask: Sandbox, codex: Codex) -> None:
    codex.init()
    listing = codex.listing("skills")
    assert listing["errors"] == []
    ours = {skill["name"] for skill in listing["skills"] if skill["scope"] == "repo"}
    assert ours == {"capture-notes", "repair-notes", "repair-aliases", "seed-notes"}

    with codex.session(mode="read-only") as session:
        session.prompt("Look around.", read("src/flask/logging.py"))
        # A later session must not be mistaken for this one.
        with codex.session() as other:
            other.prompt("Look around.", read("src/flask/views.py"))
        turn = session.prompt("$capture-notes", bash("coldstart capture"))

    assert "Run `coldstart capture` in the shell." in "\n".join(turn.requests[0].new)
    assert listed(only(turn.blocks(CAPTURE))) == {"src/flask/logging.py"}
    assert codex.complaints() == []


def test_the_request_at_stop_survives_escaping(flask: Sandbox, codex: Codex) -> None:
    codex.init()
    flask.write(".coldstart/config.toml", "capture.at_stop = true\n")
    with codex.session() as session:
        turn = session.prompt("Accept 'off'.", *read_and_edit(codex), "Changed.", "No notes.")
    assert not re.search("&(lt|gt|amp);", "\n".join(turn.requests[-1].new))


def test_a_read_only_write_names_the_way_out(flask: Sandbox, codex: Codex) -> None:
    codex.init()
    with codex.session(mode="read-only") as session:
        turn = session.prompt("Save a note.", codex.bash(kb_write(NOTE)))
    assert "sandbox" in turn.outputs[0]
    assert "mcp" in turn.outputs[0].lower()


@pytest.mark.parametrize(
    ("here", "other"), [(MAIN, WORKTREE), (WORKTREE, MAIN)], ids=["main", "worktree"]
)
def test_a_sandboxed_private_note_reaches_gits_folder(
    here: str, other: str, flask: Sandbox, codex: Codex
) -> None:
    codex.init()
    flask.sh(f"git add -A && git commit -qm Wire && git worktree add -q {WORKTREE}")
    status = f"git -C {here} status --porcelain -uall"
    with codex.session(cwd=here) as session:
        # In one call, since the hook after it empties the outbox.
        write = bash(f"{kb_write(NOTE)}\necho exit=$?; cat {OUTBOX}/*; echo status=$({status}).")
        turn = session.prompt("Save a note.", write, bash(f"coldstart kb lookup {NOTED_FILE}"))

    written, looked_up = turn.outputs
    assert "exit=0" in written
    assert SUMMARY in written.partition("exit=0")[2], "the sandbox left git's folder writable"
    assert "status=." in written
    assert SUMMARY in looked_up
    assert SUMMARY in flask.sh(f"cat {PRIVATE_LOGS}/*")
    assert list((flask.project / here).glob(f"{OUTBOX}/*")) == []
    assert flask.sh(status) == ""

    flask.sh(f"git -C {here} clean -xdfq && git -C {other} clean -xdfq")
    for checkout in other, here:
        page = flask.sh(f"cd {checkout} && coldstart kb lookup {NOTED_FILE}")
        assert SUMMARY in page
        assert "[fresh]" in page
    assert codex.complaints() == []


def test_a_sandboxed_write_is_shared_unless_it_is_private(flask: Sandbox, codex: Codex) -> None:
    codex.init()
    flask.sh("coldstart init --client codex --experience cli --commit-notebook")
    flask.sh("git add -A && git commit -qm Share")
    # Asked while the private note is still in the outbox, where `git add` is refused.
    would_add = "git ls-files --others --modified --exclude-standard"
    with codex.session() as session:
        turn = session.prompt(
            "Save two notes.",
            bash(f"{kb_write(NOTE)}\necho exit=$?"),
            bash(f"{kb_write(PERSONAL_NOTE)} --private\necho exit=$?; {would_add}"),
        )

    assert all("exit=0" in output for output in turn.outputs), turn.outputs
    (change,) = turn.outputs[1].partition("exit=0")[2].split()
    assert change.startswith(f"{CHANGES}/src-flask-sessions-py-")
    assert SUMMARY in staged(flask)
    assert flask.sh("git status --porcelain -uall") == f"A  {change}\n"
    assert PERSONAL_TEXT not in staged(flask)

    flask.sh("git commit -qm Note && git clean -xdfq")
    assert PERSONAL_TEXT in flask.sh(f"coldstart kb lookup {PERSONAL_NOTE['path']}")
    assert codex.complaints() == []


def test_a_subdirectory_is_not_taken_for_the_root(flask: Sandbox, codex: Codex) -> None:
    codex.init()
    write_note(flask)
    # The sandbox shows an empty `.git` in the folder where Codex starts.
    with codex.session(cwd="src/flask") as session:
        turn = session.prompt(
            "Look around.",
            codex.bash(f"coldstart kb lookup {NOTED_FILE}"),
            codex.bash(kb_write(NOTE)),
        )
    assert SUMMARY in turn.outputs[0]
    assert not (flask.project / "src/flask/.coldstart").exists()


def test_doctor_notices_lapsed_trust(flask: Sandbox, codex: Codex) -> None:
    codex.init()
    flask.sh("""sed -i 's/"timeout": 10/"timeout": 20/' .codex/hooks.json""")
    assert "/hooks" in flask.sh("coldstart doctor")


@pytest.mark.parametrize("instructions", ["CLAUDE.md", "AGENTS.override.md"])
def test_the_guide_comes_beside_the_users_instructions(
    instructions: str, flask: Sandbox, codex: Codex
) -> None:
    settings = flask.home / ".codex/config.toml"
    settings.write_text('project_doc_fallback_filenames = ["CLAUDE.md"]\n' + settings.read_text())
    flask.write(instructions, "Prefer small functions.\n")
    codex.init()
    with codex.session() as session:
        turn = session.prompt("Hello.")

    assert turn.context.count("Prefer small functions.") == 1
    assert turn.context.count(GUIDE) == 1
    assert codex.complaints() == []
