"""Go: gopls lists the definitions and resolves every name that is followed by arguments."""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchkit import obtain
from benchkit.oracle import servers
from benchkit.oracle.source import Name, Outline, Place, Source, blank

SUFFIXES = (".go",)
# One build, for this platform, and no time spent on warnings that nobody reads.
OPTIONS = {"zeroConfig": False, "diagnosticsDelay": "24h", "diagnosticsTrigger": "Save"}
LSP_METHOD, LSP_FUNCTION = 6, 12
NOT_CODE = re.compile(r"""//[^\n]*|/\*.*?\*/|`[^`]*`|"(\\.|[^"\\])*"|'(\\.|[^'\\])*'""", re.S)
CALL = re.compile(r"\b(?!func\b)[^\W\d]\w*(?=(\[([^\[\]\n]|\[[^\[\]\n]*\])+\])?\()")


class Gopls:
    def __init__(self, lsp: servers.Lsp, root: Path, version: str) -> None:
        self.name = f"gopls with {version}"
        self._lsp = lsp
        self._root = root

    def outline(self, path: str) -> Outline | None:
        """None for a file that build constraints leave out."""
        symbols = self._lsp.symbols(path)
        declared = [servers.lsp_place(path, symbol["selectionRange"]) for symbol in symbols]
        if not any(map(self.resolve, declared)):
            return None
        definitions = [
            Name(qualified(symbol["name"]), place)
            for symbol, place in zip(symbols, declared, strict=True)
            if symbol["kind"] in (LSP_METHOD, LSP_FUNCTION) and symbol["name"] not in ("init", "_")
        ]
        return Outline(definitions, calls(Source(path, (self._root / path).read_bytes())))

    def resolve(self, place: Place) -> list[Place]:
        return self._lsp.definitions(place)


@contextmanager
def checker(root: Path) -> Iterator[Gopls]:
    go, gopls = obtain.program("go"), obtain.program("gopls")
    env = {"GOPROXY": "off", "GOTOOLCHAIN": "local", "CGO_ENABLED": "0"}
    for module in root.rglob("go.mod"):
        if not (module.parent / "vendor").is_dir():
            # One requirement that cannot be downloaded would stop the whole module from loading.
            module.write_text("".join(re.findall(r"^(?:module|go) .*\n", module.read_text(), re.M)))
    telemetry = root.parent / ".config" / "go" / "telemetry"
    telemetry.mkdir(parents=True)
    (telemetry / "mode").write_text("off")
    asked = subprocess.run(
        [go, "env", "GOVERSION"], env=os.environ | env, capture_output=True, text=True
    )
    with servers.started("gopls", [gopls, "serve"], root, env) as pipe:
        yield Gopls(servers.Lsp(pipe, root, "go", OPTIONS), root, asked.stdout.strip())


def qualified(name: str) -> str:
    """gopls calls a method `(*Cache[K, V]).Get`."""
    return re.sub(r"\[.*\]|[(*)]", "", name)


def calls(source: Source) -> list[Name]:
    """Declarations match too. They resolve to themselves, which tells them apart."""
    code = NOT_CODE.sub(lambda match: blank(match[0]), source.text)
    return [Name(match[0], source.place(match.start())) for match in CALL.finditer(code)]
