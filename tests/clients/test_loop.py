"""From the guide to a note and back, in each client, over the shell and over MCP."""

from functools import partial

import pytest

from harness.sandbox import Sandbox
from scenario import (
    CAPTURE,
    NOTE,
    NOTED_FILE,
    NOTED_SYMBOL,
    QUESTION,
    RECALL,
    SUMMARY,
    Client,
    first,
    kb_write,
    listed,
    only,
    write_note,
)


@pytest.mark.parametrize("experience", ["cli", "mcp"])
@pytest.mark.parametrize(
    ("client", "mode"),
    [("claude", "default"), ("codex", "workspace-write"), ("codex", "read-only")],
    indirect=["client"],
)
def test_the_loop(flask: Sandbox, client: Client, mode: str, experience: str) -> None:
    client.init(experience)
    start = client.session if client.name == "claude" else partial(client.session, mode=mode)
    if experience == "mcp":
        find = client.mcp("find", query=NOTED_SYMBOL)
        gs = client.mcp("gs", file_path=NOTED_FILE)
        write = client.mcp("kb_write", spec=NOTE)
    else:
        find = client.bash(f"coldstart find {NOTED_SYMBOL}")
        gs = client.bash(f"coldstart gs {NOTED_FILE}")
        write = client.bash(f"{kb_write(NOTE)}\necho exit=$?")
    # The index is now behind the tree, and a read-only shell cannot save a newer one.
    flask.write("src/flask/late.py", "from .sessions import SessionMixin\n")

    with start() as session:
        turn = session.prompt("How are session cookies signed?", find, gs, write)
    opening = "\n".join(turn.requests[0].new)
    assert opening.count("# coldstart: ") == 1
    assert ("`coldstart` MCP server" in opening) == (experience == "mcp")
    found, outline, written = turn.outputs
    assert first(r"[\w/]+\.py\b", found) == NOTED_FILE, found
    assert NOTED_SYMBOL in outline
    assert "src/flask/late.py" in outline, "an importer of the file"
    if (mode, experience) == ("read-only", "cli"):
        assert "exit=1" in written
        assert "read-only" in written.lower()
        assert SUMMARY not in flask.sh(f"coldstart kb lookup {NOTED_FILE} || true")
        written = write_note(flask)
    note_id = first(r"src-flask-sessions-py-\w+", written)

    with start() as session:
        unrelated = session.prompt("Suggest a name for my sourdough starter.")
        related = session.prompt(QUESTION, find)
    assert unrelated.blocks(RECALL) == []
    assert SUMMARY not in unrelated.context
    recalled = only(related.blocks(RECALL))
    assert SUMMARY in recalled
    assert note_id in recalled
    assert "[fresh]" in recalled
    assert "[fresh]" in first(r"Summary:.*", related.outputs[0])

    with start() as session:
        work = session.prompt(
            "Study the package.",
            client.read("src/flask/config.py"),
            client.read(NOTED_FILE),
            client.bash("grep -Hn get_debug_flag src/flask/cli.py"),
            client.bash("cat src/flask/views.py/"),
            client.bash("sed -n 1,40p src/flask/ctx.py"),
            client.bash("cd src/flask && cat logging.py signals.py globals.py"),
        )
        talk = [session.prompt(text) for text in ["Thanks.", "Go on.", "And then?", "Good."]]
    assert work.blocks(CAPTURE) == []
    request = only([block for turn in talk for block in turn.blocks(CAPTURE)])
    # Not the search hit or the failed read.
    unnoted = {
        f"src/flask/{name}.py" for name in ["config", "ctx", "globals", "logging", "signals"]
    }
    assert listed(request) == unnoted | {NOTED_FILE}
    assert f'- {NOTED_FILE} (read; has "' in request
    if client.name == "codex":
        assert client.complaints() == []
