"""The MCP server as the official Python SDK meets it, with and without the older handshake."""

import asyncio
import json
from pathlib import PurePosixPath
from typing import Any

import pytest
from mcp import Client, StdioServerParameters
from mcp.types import ListRootsResult, Root

from harness.sandbox import HOME, PROJECT, TIMEOUT_SECONDS, Sandbox
from scenario import (
    NOTE,
    NOTED_FILE,
    NOTED_SYMBOL,
    PERSONAL_NOTE,
    PERSONAL_TEXT,
    PRIVATE_LOGS,
    SUMMARY,
    staged,
)


def connect(
    sandbox: Sandbox, argv: list[str], cwd: PurePosixPath = PROJECT, **options: Any
) -> Client:
    command, *args = sandbox.command(argv, {}, cwd)
    server = StdioServerParameters(command=command, args=args)
    return Client(server, read_timeout_seconds=TIMEOUT_SECONDS, **options)


async def call(client: Client, tool: str, **arguments: Any) -> str:
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result
    (part,) = result.content
    return part.text


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_every_tool_answers_as_the_command_does(flask: Sandbox, mode: str) -> None:
    flask.sh("coldstart init --client other --experience mcp")

    async def scenario() -> None:
        async with connect(flask, ["coldstart", "mcp"], mode=mode) as client:
            listing = await client.list_tools()
            assert len(listing.model_dump_json(by_alias=True, exclude_none=True)) < 5000
            writers = {tool.name for tool in listing.tools if not tool.annotations.read_only_hint}
            assert writers == {"kb_write", "kb_verify"}

            note_id = json.loads(await call(client, "kb_write", spec=NOTE))["id"]
            flask.sh(f"sed -i 's/keys.append(/keys.insert(0, /' {NOTED_FILE}")
            assert "keys.insert" in await call(client, "kb_diff", id=note_id)
            pairs = [
                ("find", {"query": NOTED_SYMBOL}, f"find {NOTED_SYMBOL}"),
                (
                    "find",
                    {"query": "session cookie", "path": "tests/**", "tests": True},
                    "find session cookie --path 'tests/**' --tests",
                ),
                ("gs", {"file_path": NOTED_FILE}, f"gs {NOTED_FILE}"),
                (
                    "gs",
                    {"file_path": NOTED_FILE, "symbol": NOTED_SYMBOL},
                    f"gs {NOTED_FILE} --symbol {NOTED_SYMBOL}",
                ),
                ("trace", {"symbols": ["wsgi_app", "save_session"]}, "trace wsgi_app save_session"),
                (
                    "trace",
                    {"symbols": [NOTED_SYMBOL], "depth": 1},
                    f"trace {NOTED_SYMBOL} --depth 1",
                ),
                ("trace", {"diff": "HEAD"}, "trace --diff"),
                ("why", {"file_path": NOTED_FILE}, f"why {NOTED_FILE}"),
                ("kb_search", {"query": "key rotation"}, "kb search key rotation"),
                ("kb_lookup", {"path": NOTED_FILE}, f"kb lookup {NOTED_FILE}"),
                ("kb_show", {"id": note_id}, f"kb show {note_id}"),
                ("kb_diff", {"id": note_id}, f"kb diff {note_id}"),
                ("kb_write", {}, "kb write"),
                ("kb_status", {}, "kb status --json"),
                ("kb_repair", {}, "kb repair"),
                ("kb_repair_aliases", {}, "kb repair-aliases"),
                ("kb_verify", {"id": note_id}, f"kb verify {note_id}"),
            ]
            assert {tool for tool, _, _ in pairs} == {tool.name for tool in listing.tools}
            for tool, arguments, command in pairs:
                # The command runs on the same notebook as the tool, even after a write.
                flask.sh(f"rm -rf ~/logs && cp -a {PRIVATE_LOGS} ~/logs")
                printed = flask.sh(f"coldstart {command} 2>/dev/null")
                flask.sh(f"cp -a ~/logs/. {PRIVATE_LOGS}")
                assert await call(client, tool, **arguments) == printed, command

            assert (await client.call_tool("gs", {})).is_error
            assert (await client.call_tool("kb_commit", {})).is_error
            verified = await call(client, "kb_lookup", path=NOTED_FILE)
            assert SUMMARY in verified
            assert "[fresh]" in verified

    asyncio.run(scenario())


def test_a_private_write_stays_out_of_git(flask: Sandbox) -> None:
    flask.sh("coldstart init --client other --experience mcp --commit-notebook")

    async def scenario() -> None:
        async with connect(flask, ["coldstart", "mcp"]) as client:
            await call(client, "kb_write", spec=NOTE)
            await call(client, "kb_write", spec=PERSONAL_NOTE, private=True)
            assert PERSONAL_TEXT in await call(client, "kb_lookup", path=PERSONAL_NOTE["path"])

    asyncio.run(scenario())
    assert SUMMARY in staged(flask)
    assert PERSONAL_TEXT not in staged(flask)
    assert "signals" not in staged(flask)
    assert PERSONAL_TEXT in flask.sh(f"cat {PRIVATE_LOGS}/*")


def test_the_root_of_the_client_beats_the_working_directory(flask: Sandbox) -> None:
    flask.sh("git init -q ~/'my café' && echo 'def brew_espresso(): ...' > ~/'my café'/bar.py")
    roots = [f"file://{PROJECT}"]

    async def list_roots(_: object) -> ListRootsResult:
        return ListRootsResult(roots=[Root(uri=uri) for uri in roots])

    async def scenario() -> None:
        # Editors start the bare program, in the home. Only the older protocol has roots.
        options = {"mode": "legacy", "list_roots_callback": list_roots}
        async with connect(flask, ["coldstart"], HOME, **options) as client:
            assert NOTED_FILE in await call(client, "find", query=NOTED_SYMBOL)
            roots[0] = f"file://{HOME}/my%20caf%C3%A9"
            assert "bar.py" in await call(client, "find", query="brew_espresso")

    asyncio.run(scenario())
