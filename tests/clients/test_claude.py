"""What is particular to Claude Code: permissions, settings files, commands and mentions."""

import json

import pytest

from harness.claude import TOOLS, Claude, bash, mcp, read
from harness.sandbox import Sandbox
from harness.turn import Call
from scenario import (
    CAPTURE,
    NOTE,
    NOTED_FILE,
    NOTED_SYMBOL,
    PRIVATE_LOGS,
    QUESTION,
    RECALL,
    SUMMARY,
    kb_write,
    listed,
    only,
    write_note,
)


def test_our_settings_allow_the_daily_commands_and_no_others(
    flask: Sandbox, claude: Claude
) -> None:
    claude.init("mcp")
    note_id = write_note(flask)
    allowed = [
        bash(f"coldstart find {NOTED_SYMBOL} --path 'src/**'"),
        bash(f"coldstart gs {NOTED_FILE}"),
        bash("coldstart status"),
        bash("coldstart capture"),
        bash("coldstart kb search key rotation"),
        bash(f"coldstart kb lookup {NOTED_FILE}"),
        *(bash(f"coldstart kb {verb} {note_id}") for verb in ["show", "diff", "verify"]),
        *(bash(f"coldstart kb {verb}") for verb in ["write", "repair", "repair-aliases"]),
        bash(kb_write({**NOTE, "summary": "Written in the shell."})),
        mcp("kb_write", spec={**NOTE, "summary": "Written over MCP."}),
    ]
    refused = [
        bash(f"coldstart {arguments}")
        for arguments in [
            "kb commit",
            "kb view",
            f"kb forget {note_id}",
            f"kb share {note_id}",
            "kb share --all",
            "kb compact",
            "init --client claude",
            "unwire",
        ]
    ]
    with claude.session(allow=()) as session:
        session.prompt("Use the tools.", *allowed, *refused)

    assert claude.denials() == refused
    history = flask.sh(f"cat {PRIVATE_LOGS}/{note_id}.jsonl")
    assert "Written in the shell." in history
    assert "Written over MCP." in history


def test_leaving_the_project_needs_approval(flask: Sandbox, claude: Claude) -> None:
    claude.init()
    flask.sh("mkdir ../other && echo 'def outside(): return 1' >../other/o.py")
    refused = [
        bash(f"coldstart {arguments}")
        for arguments in [
            "gs o.py --symbol outside --root ../other",
            "find outside --root=../other",
            "find outside '--root' ../other",
            'find outside --ro""ot ../other',
            r"find outside --ro\ot ../other",
            "find outside --ro{o,o}t=../other",
            "kb write --root ../other",
            "find Blueprint --cache-dir ../other",
        ]
    ]
    with claude.session(allow=()) as session:
        session.prompt("Look next door.", *refused, bash("coldstart find root"))

    assert claude.denials() == refused
    assert flask.sh("ls -A ../other") == "o.py\n"


FENCED_FILES = [
    "vault/a.py",
    "vault/deep/b.py",
    "src/vault/c.py",
    "src/keys/d.py",
    "lib/src/keys/e.py",
    "top/f.py",
    "src/top/g.py",
    "Plan.py",
    "src/plan.py",
    "src/h.gen.py",
    "src/open.gen.py",
    "mine/i.py",
    "all/j.py",
]


def test_we_withhold_the_files_that_it_does(flask: Sandbox, claude: Claude) -> None:
    rules = ["./vault/**", "src/keys/**", "/top/**", "./plan.py", "*.gen.py", "!open.gen.py"]
    rules += [f"~/{flask.project.name}/mine", "//**/all/*.py"]
    deny = [f"Read({rule})" for rule in rules]
    flask.write(".claude/settings.json", json.dumps({"permissions": {"deny": deny}}))
    for path in FENCED_FILES:
        flask.write(path, "def merger():\n    return 'ACME'\n")
    claude.init("mcp")
    calls = [
        call
        for path in FENCED_FILES
        for call in [
            read(path),
            bash(f"coldstart gs {path} --symbol merger"),
            mcp("gs", file_path=path, symbol="merger"),
        ]
    ]
    with claude.session() as session:
        turn = session.prompt("Read them.", *calls)

    shown = ["ACME" in output for output in turn.outputs]
    by_client, by_command, by_tool = (
        [path for path, is_shown in zip(FENCED_FILES, shown[way::3], strict=True) if is_shown]
        for way in range(3)
    )
    assert by_client == ["lib/src/keys/e.py", "src/top/g.py", "src/open.gen.py"]
    assert by_command == by_tool == by_client


@pytest.mark.parametrize("cwd", ["src/flask", "../worktree"])
def test_hooks_speak_once_away_from_the_root(cwd: str, flask: Sandbox, claude: Claude) -> None:
    claude.init()
    write_note(flask)
    # The worktree then has the shared settings, and the main checkout's personal ones too.
    flask.sh("git add -A && git commit -qm Wire && git worktree add -q ../worktree")
    with claude.session(cwd=cwd, allow=()) as session:
        turn = session.prompt(QUESTION, bash(f"coldstart find {NOTED_SYMBOL}"))

    assert SUMMARY in only(turn.blocks(RECALL))
    assert turn.context.count("# coldstart: ") == 1
    assert NOTED_FILE in turn.outputs[0]


def test_our_tools_need_no_search(flask: Sandbox, claude: Claude) -> None:
    claude.init("mcp")
    with claude.session(tool_search=True) as session:
        turn = session.prompt("Look around.", mcp("find", query=NOTED_SYMBOL))

    tools = turn.requests[0].body["tools"]
    offered = {tool["name"] for tool in tools if not tool.get("defer_loading")}
    assert "ToolSearch" in offered
    assert offered >= {mcp(name).tool for name in ["find", "gs", "kb_lookup", "kb_write"]}
    assert NOTED_FILE in turn.outputs[0]


REWRITTEN = "The current secret key comes first."


def change_and_rewrite_the_note() -> list[Call]:
    """The paths are relative, since the client chooses where a subagent's worktree is."""
    return [
        mcp("kb_lookup", path=NOTED_FILE),
        bash(f"sed -i 's/keys.append(/keys.insert(0, /' {NOTED_FILE}"),
        mcp("kb_lookup", path=NOTED_FILE),
        mcp("kb_write", spec={**NOTE, "summary": REWRITTEN}),
    ]


@pytest.mark.parametrize("agent", ["main", "subagent"])
def test_our_tools_answer_for_the_agents_worktree(
    agent: str, flask: Sandbox, claude: Claude
) -> None:
    claude.init("mcp")
    write_note(flask)
    flask.sh("git add -A && git commit -qm Wire")
    work = change_and_rewrite_the_note()
    with claude.session(allow=[*TOOLS, "EnterWorktree"]) as session:
        if agent == "main":
            turn = session.prompt("Work apart.", Call("EnterWorktree", {"name": "keys"}), *work)
        else:
            task = {"description": "Help", "prompt": "Reorder.", "run_in_background": False}
            isolated = Call("Agent", {**task, "isolation": "worktree"})
            turn = session.prompt("Delegate.", isolated, subagent=work).subagent

    before, _, after, _ = turn.outputs[-4:]
    assert "[fresh]" in before
    assert "evidence changed" in after
    assert flask.sh(f"git status --porcelain {NOTED_FILE}") == ""
    there = flask.sh(f"cd .claude/worktrees/* && coldstart kb lookup {NOTED_FILE}")
    assert REWRITTEN in there
    assert "[fresh]" in there
    # The main checkout lacks the code that the note now describes.
    here = flask.sh(f"coldstart kb lookup {NOTED_FILE}")
    assert REWRITTEN not in here or "[fresh]" not in here


def test_capture_notes_lists_what_was_read_or_mentioned(flask: Sandbox, claude: Claude) -> None:
    claude.init()
    with claude.session(allow=()) as session:
        work = session.prompt("Explain @src/flask/signals.py", read("src/flask/logging.py"))
        # A later session must not be mistaken for this one.
        with claude.session() as other:
            other.prompt("Look around.", read("src/flask/views.py"))
        asked = session.prompt("/capture-notes")

    assert "_signals = Namespace()" in work.new
    assert work.blocks(CAPTURE) == []
    assert listed(only(asked.blocks(CAPTURE))) == {"src/flask/signals.py", "src/flask/logging.py"}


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

    claude.init()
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
