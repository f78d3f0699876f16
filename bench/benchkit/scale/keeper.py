"""Start a tool's background process, wait until it rests, and end it."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchkit.report import BenchError, progress
from benchkit.sandbox import Sandbox
from benchkit.tools import NO_KEEPER

START_SECONDS = 10
REST_SECONDS = 300
QUIET_SECONDS = 1


@contextmanager
def ours(box: Sandbox, word: str) -> Iterator[int | None]:
    """Our keeper's process id, or None if a query starts none, as on a small tree."""
    setting = box.env.pop(NO_KEEPER)
    try:
        box.find([word])
        deadline = time.monotonic() + START_SECONDS
        while (pid := _our_pid(box)) is None and time.monotonic() < deadline:
            time.sleep(0.25)
        if pid is None:
            progress("no keeper started, so nothing is measured with it")
        else:
            _wait_for_rest(pid)
        yield pid
        if pid is not None and _our_pid(box) != pid:
            raise BenchError(f"keeper {pid} did not last through the timings")
    finally:
        box.stop()
        box.env[NO_KEEPER] = setting


@contextmanager
def of_peer(box: Sandbox, word: str) -> Iterator[None]:
    """2.3.2 always works beside a keeper, whose start must not count against it."""
    try:
        box.find([word])
        time.sleep(box.tool.settle_seconds)
        for record in box.home.glob(".coldstart/daemon/*.json"):
            _wait_for_rest(json.loads(record.read_bytes())["pid"])
        yield
    finally:
        box.stop()


def resident_bytes(pid: int) -> int:
    """Its memory once it rests, mapped files included."""
    _wait_for_rest(pid)
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def _our_pid(box: Sandbox) -> int | None:
    keeper = json.loads(box.run("status", "--json").stdout).get("keeper")
    return int(keeper["pid"]) if keeper else None


def _wait_for_rest(pid: int) -> None:
    def ticks() -> int:
        # User and system time. The name before them may hold spaces.
        return sum(
            map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13])
        )

    deadline = time.monotonic() + REST_SECONDS
    while time.monotonic() < deadline:
        before = ticks()
        time.sleep(QUIET_SECONDS)
        if ticks() - before <= 1:
            return
    raise BenchError(f"keeper {pid} is still busy after {REST_SECONDS} s")
