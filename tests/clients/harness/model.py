"""The mock model: an HTTP server that plays a script and keeps every request."""

import json
import socket
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Protocol

from harness.turn import Json, Lane, Reply, Request, Turn

SUMMARY = "<summary>Earlier work, summarised.</summary>"


class Api(Protocol):
    """One vendor's wire format."""

    # How the path of a request for a reply ends.
    paths: tuple[str, ...]

    def parse(self, headers: dict[str, str], body: Json) -> Request: ...

    def stream(self, reply: Reply, serial: int, request: Request) -> Iterator[Json]:
        """The server-sent events that carry `reply`. `serial` makes their ids unique."""


class Model(ThreadingHTTPServer):
    """Serves `api` on `listener`, and logs the exchange to `logs`."""

    def __init__(self, api: Api, listener: socket.socket, logs: Path) -> None:
        super().__init__(listener.getsockname(), _Handler, bind_and_activate=False)
        self.socket.close()
        self.socket = listener
        self.api = api
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self._logs = logs
        self._lock = threading.Lock()
        self._serial = 0
        self._script: dict[Lane, deque[Reply]] = {}
        self._requests: list[Request] = []
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def begin_turn(self, main: Sequence[Reply], subagent: Sequence[Reply]) -> None:
        with self._lock:
            self._script = {"main": deque(main), "subagent": deque(subagent)}
            self._requests = []

    def end_turn(self) -> Turn:
        with self._lock:
            unused = [reply for replies in self._script.values() for reply in replies]
            if unused:
                raise AssertionError(f"the turn ended before the model could reply {unused}")
            return Turn(list(self._requests))

    def answer(self, request: Request) -> Iterable[Json]:
        """The next scripted reply; once the script runs out, text that ends the turn."""
        with self._lock:
            self._serial += 1
            self._requests.append(request)
            unscripted = SUMMARY if request.lane == "compaction" else "Done."
            script = self._script.get(request.lane)
            reply = script.popleft() if script else unscripted
            self._log(request, reply)
            return self.api.stream(reply, self._serial, request)

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def _log(self, request: Request, reply: Reply) -> None:
        with (self._logs / "requests.jsonl").open("a") as log:
            print(json.dumps(request.body), file=log)
        with (self._logs / "conversation.txt").open("a", encoding="utf-8") as log:
            print(f"=== request {self._serial} ({request.lane})", *request.new, sep="\n", file=log)
            print(f"=== reply {self._serial}\n{reply}", file=log)


class _Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        path = self.path.partition("?")[0]
        if not path.endswith(self.server.api.paths):
            self.send_error(404)
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        events = self.server.answer(self.server.api.parse(headers, json.loads(body)))
        if path.endswith(":generateContent"):  # Gemini asks for summaries without streaming.
            (event,) = events
            self._send("application/json", json.dumps(event).encode())
        else:
            self._send("text/event-stream", "".join(map(_server_sent, events)).encode())

    def _send(self, content_type: str, data: bytes) -> None:
        self.send_response(200)
        self.send_header("content-type", content_type)
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def do_GET(self) -> None:
        self.send_error(404)

    def log_message(self, format: str, *args: object) -> None:
        """Stays quiet: the model keeps its own logs."""


def _server_sent(event: Json) -> str:
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"
