"""A client process that talks JSON lines on its standard streams."""

import json
import queue
import subprocess
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO

from harness.sandbox import TIMEOUT_SECONDS
from harness.turn import Json


def logged_messages(logs: Path) -> list[Json]:
    """What every client process of a test has printed so far."""
    lines = (logs / "client.jsonl").read_bytes().splitlines()
    return [json.loads(line) for line in lines if line.startswith(b"{")]


class JsonProcess:
    """Runs `argv`, keeping its output in `client.jsonl` and `client.stderr` under `logs`."""

    def __init__(self, argv: list[str], logs: Path) -> None:
        self._logs = logs
        self._messages: queue.Queue[Json | None] = queue.Queue()
        with (logs / "client.stderr").open("a") as stderr:
            self._child = subprocess.Popen(
                argv, env={}, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=stderr
            )
        assert self._child.stdin is not None
        self._stdin = self._child.stdin
        threading.Thread(target=self._pump, args=(self._child.stdout,), daemon=True).start()

    def send(self, message: Json) -> None:
        self._stdin.write(json.dumps(message).encode() + b"\n")
        self._stdin.flush()

    def wait_for(self, wanted: Callable[[Json], bool]) -> Json:
        """The next message that is `wanted`; those before it are dropped."""
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while True:
            try:
                message = self._messages.get(timeout=max(0, deadline - time.monotonic()))
            except queue.Empty:
                raise self._failure(f"did not answer in {TIMEOUT_SECONDS} s") from None
            if message is None:
                raise self._failure("ended early")
            if wanted(message):
                return message

    def close(self) -> None:
        """Lets the client end by itself, so that its closing hooks run."""
        self._stdin.close()
        self._child.wait(TIMEOUT_SECONDS)

    def finish(self) -> list[Json]:
        """Gives the client no input, and returns all its messages once it has succeeded."""
        try:
            self.close()
        except subprocess.TimeoutExpired:
            raise self._failure(f"did not end in {TIMEOUT_SECONDS} s") from None
        messages = list(iter(lambda: self._messages.get(timeout=TIMEOUT_SECONDS), None))
        if self._child.returncode != 0:
            raise self._failure(f"exited with {self._child.returncode} after {messages[-1:]}")
        return messages

    def _pump(self, stdout: IO[bytes]) -> None:
        try:
            with stdout, (self._logs / "client.jsonl").open("ab", buffering=0) as log:
                for line in stdout:
                    log.write(line)
                    if line.startswith(b"{"):
                        self._messages.put(json.loads(line))
        finally:
            self._messages.put(None)

    def _failure(self, what: str) -> AssertionError:
        stderr = (self._logs / "client.stderr").read_text(errors="replace")
        return AssertionError(f"the client {what}; its logs are in {self._logs}\n{stderr[-2000:]}")
