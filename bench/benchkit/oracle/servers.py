"""Talk to a language server over its standard streams, one request at a time."""

import json
import os
import signal
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote, urlparse

from benchkit.oracle.source import Place
from benchkit.report import BenchError

TIMEOUT_SECONDS = 3600


class Pipe:
    """Both protocols frame what the server says with a Content-Length header."""

    def __init__(self, name: str, to_server: IO[bytes], from_server: IO[bytes]) -> None:
        self.name = name
        self._to_server = to_server
        self._from_server = from_server

    def write(self, data: bytes) -> None:
        self._to_server.write(data)
        self._to_server.flush()

    def read(self) -> Any:
        length = None
        while line := self._from_server.readline():
            if line.lower().startswith(b"content-length:"):
                length = int(line.partition(b":")[2])
            elif length is not None and not line.strip():
                return json.loads(self._from_server.read(length))
        raise BenchError(f"{self.name} stopped before it answered")


@contextmanager
def started(name: str, command: list[str], root: Path, env: dict[str, str]) -> Iterator[Pipe]:
    """Run a server on a throw-away copy, whose parent folder serves as its home."""

    def kill() -> None:
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)

    home = str(root.parent)
    with subprocess.Popen(
        command,
        cwd=root,
        env={"PATH": os.environ["PATH"], "HOME": home, "TMPDIR": home, **env},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,
    ) as child:
        assert child.stdin is not None
        assert child.stdout is not None
        watchdog = threading.Timer(TIMEOUT_SECONDS, kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            yield Pipe(name, child.stdin, child.stdout)
        finally:
            watchdog.cancel()
            kill()


class Lsp:
    """The Language Server Protocol. It is fastest when asked about one file after another."""

    def __init__(self, pipe: Pipe, root: Path, language: str, options: dict[str, Any]) -> None:
        self._pipe = pipe
        self._language = language
        self._open: dict[str, str] | None = None
        self._root = root
        self._id = 0
        self._request(
            "initialize",
            processId=os.getpid(),
            rootUri=root.as_uri(),
            workspaceFolders=[{"uri": root.as_uri(), "name": root.name}],
            initializationOptions=options,
            capabilities={
                "textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": True}}
            },
        )
        self._send(method="initialized", params={})
        # pyright holds every request until it has been given settings.
        self._send(method="workspace/didChangeConfiguration", params={"settings": options})

    def symbols(self, path: str) -> list[Any]:
        return self._request("textDocument/documentSymbol", textDocument=self._file(path)) or []

    def definitions(self, place: Place) -> list[Place]:
        found = self._request(
            "textDocument/definition",
            textDocument=self._file(place.path),
            position={"line": place.line - 1, "character": place.column},
        )
        return [
            lsp_place(os.path.relpath(unquote(urlparse(row["uri"]).path), self._root), row["range"])
            for row in found or []
        ]

    def _file(self, path: str) -> dict[str, str]:
        """Make this the open file. pyright answers for no other, and gopls caches no other."""
        file = {"uri": (self._root / path).as_uri()}
        if file != self._open:
            text = (self._root / path).read_text(encoding="utf-8-sig", errors="replace")
            document = {**file, "languageId": self._language, "version": 1, "text": text}
            self._send(method="textDocument/didOpen", params={"textDocument": document})
            if self._open:
                self._send(method="textDocument/didClose", params={"textDocument": self._open})
            self._open = file
        return file

    def _request(self, method: str, **params: Any) -> Any:
        """The result, or None for an error, which is how gopls says that it cannot tell."""
        self._id += 1
        self._send(id=self._id, method=method, params=params)
        while True:
            message = self._pipe.read()
            if "method" not in message:
                return message.get("result")
            if "id" in message:
                self._send(id=message["id"], result=None)

    def _send(self, **message: Any) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._pipe.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))


def lsp_place(path: str, span: Any) -> Place:
    return Place(path, span["start"]["line"] + 1, span["start"]["character"])


class TsServer:
    """The protocol of TypeScript's own server, which needs no adapter package."""

    def __init__(self, pipe: Pipe) -> None:
        self._pipe = pipe
        self._seq = 0

    def request(self, command: str, **arguments: Any) -> Any:
        self._seq += 1
        request = {"seq": self._seq, "type": "request", "command": command, "arguments": arguments}
        self._pipe.write(json.dumps(request).encode() + b"\n")
        while (message := self._pipe.read()).get("request_seq") != self._seq:
            pass
        if not message["success"]:
            raise BenchError(f"tsserver: {command} {arguments}: {message['message'][:300]}")
        return message.get("body")
