"""Time from the start of an MCP server to its answers to `initialize` and `tools/list`."""

import json
import subprocess
import time
from functools import partial
from typing import Any

from benchkit.report import BenchError, duration, progress
from benchkit.sandbox import Sandbox
from benchkit.scale.stage import Stage, interleaved, show
from benchkit.tools import CODEGRAPH, OURS

HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "bench", "version": "1"},
}
EXIT_SECONDS = 30


def measure(stage: Stage) -> None:
    names = [OURS, CODEGRAPH] if CODEGRAPH in stage.peers(CODEGRAPH) else [OURS]
    jobs = {name: partial(_handshake, stage.ready(name)) for name in names}
    progress("timing MCP handshakes")
    times = interleaved(jobs, stage.short_rounds)
    header = ["MCP", *times]
    row = ["initialize and tools/list", *map(duration, times.values())]
    if CODEGRAPH in times:
        header.append(f"{CODEGRAPH} / {OURS}")
        row.append(f"{times[CODEGRAPH] / times[OURS]:.2f}")
    show([header, row])


def _handshake(box: Sandbox) -> float:
    with box.started([box.tool.program, *box.tool.mcp], has_input=True) as (server, start):
        _send(server, id=1, method="initialize", params=HELLO)
        _result(box, server, 1)
        _send(server, method="notifications/initialized")
        _send(server, id=2, method="tools/list")
        listed = _result(box, server, 2)
        seconds = time.perf_counter() - start
        if not listed.get("tools"):
            raise BenchError(f"{box.tool.name}: the MCP server lists no tools")
        try:
            server.communicate(timeout=EXIT_SECONDS)
        except subprocess.TimeoutExpired as error:
            raise BenchError(f"{box.tool.name}: the MCP server outlives its input") from error
    return seconds


def _send(server: subprocess.Popen[bytes], **message: object) -> None:
    assert server.stdin
    server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
    server.stdin.flush()


def _result(box: Sandbox, server: subprocess.Popen[bytes], request: int) -> Any:
    assert server.stdout
    for line in server.stdout:
        try:
            message = json.loads(line)
            if message.get("id") == request and "method" not in message:
                return message["result"]
        except (AttributeError, KeyError, ValueError) as error:
            raise BenchError(f"{box.tool.name}: the MCP server said {line[:200]!r}") from error
    raise BenchError(f"{box.tool.name}: the MCP server ended without answering")
