"""TypeScript: the language service lists the definitions and resolves every called name."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from benchkit import obtain
from benchkit.oracle import servers
from benchkit.oracle.source import Name, Outline, Place, Source, blank, files

SUFFIXES = (".ts", ".tsx", ".mts", ".cts")
TYPINGS = (".d.ts", ".d.mts", ".d.cts")
# Values of TypeScript's ClassificationType.
COMMENT, STRING, REGEX, JSX_TAG, JSX_TEXT, JSX_STRING = 1, 6, 7, 19, 23, 24
NAME = re.compile(r"(?<![\w$#])#?(?!\d)[\w$]+")
NOT_CALLS = {"super", "constructor", "import", "function", "async", "await", "yield", "typeof"}
NOT_CALLS |= {"if", "for", "while", "switch", "catch", "return", "case", "new", "in", "of", "as"}
BEFORE_CALL = re.compile(r"(@|\bnew\s+)([\w$]+\.)*$")
ARGUMENTS = re.compile(r"\s*\(|`")


class LanguageService:
    def __init__(self, server: servers.TsServer, root: Path) -> None:
        self.name = f"TypeScript {server.request('status')['version']}"
        self._server = server
        self._root = root

    def outline(self, path: str) -> Outline | None:
        if path.endswith(TYPINGS):
            return None
        source = Source(path, (self._root / path).read_bytes())
        size = len(source.text)
        tokens = self._ask("encodedSyntacticClassifications-full", path, start=0, length=size)
        return outline(source, tokens["spans"], self._ask("navtree", path))

    def resolve(self, place: Place) -> list[Place]:
        found = self._ask("definition-full", place.path, line=place.line, offset=place.column + 1)
        return [
            self._place(row["fileName"], row["textSpan"]["start"])
            for row in found or []
            # A name from a module that is not installed leads only as far as its import.
            if row["kind"] != "alias"
        ]

    def _place(self, file: str, offset: int) -> Place:
        return _read(os.path.relpath(file, self._root), file).place(offset)

    def _ask(self, command: str, path: str, **arguments: int) -> Any:
        project = str(self._root / "tsconfig.json")
        file = str(self._root / path)
        return self._server.request(command, file=file, projectFileName=project, **arguments)


@cache
def _read(path: str, file: str) -> Source:
    return Source(path, Path(file).read_bytes())


@contextmanager
def checker(root: Path) -> Iterator[LanguageService]:
    tsserver = obtain.oracle_modules() / "typescript" / "lib" / "tsserver.js"
    entry = _make_one_project(root)
    command = [obtain.program("node"), "--max-old-space-size=4096", str(tsserver)]
    command += ["--disableAutomaticTypingAcquisition", "--suppressDiagnosticEvents"]
    with servers.started("tsserver", command, root, {}) as pipe:
        server = servers.TsServer(pipe)
        server.request("updateOpen", openFiles=[{"file": str(entry)}])
        yield LanguageService(server, root)


def _make_one_project(root: Path) -> Path:
    """Put every file, tests too, under the root's path aliases. Returns a file to open."""
    entry = root / "bench-entry.ts"
    entry.write_text("export {}\n")
    # The corpus's own settings may extend a package that is not installed.
    options = {"target": "esnext", "module": "esnext", "moduleResolution": "bundler"}
    config = {
        "compilerOptions": {**options, "lib": ["esnext", "dom"], "jsx": "preserve", "types": []},
        # Typings come only from the corpus's own `include`: a stray one can hide a real module.
        "files": [entry.name, *(f for f in files(root, SUFFIXES) if not f.endswith(TYPINGS))],
    }
    own = root / "tsconfig.json"
    if own.exists():
        config["extends"] = f"./{own.rename(root / 'tsconfig.corpus.json').name}"
    own.write_text(json.dumps(config))
    return entry


def outline(source: Source, tokens: list[int], tree: Any) -> Outline:
    """`tokens` is a flat list of start, length and class; `tree` is the navigation tree."""
    letters, tags = list(source.text), set()
    for start, length, kind in zip(tokens[::3], tokens[1::3], tokens[2::3], strict=True):
        text = source.text[start : start + length]
        if kind == JSX_TAG:
            tags.add(start + text.rfind(".") + 1)
        elif kind in (COMMENT, STRING, REGEX, JSX_TEXT, JSX_STRING):
            # A template's opening quote stays, because it calls the tag before it.
            opening = "`" if text.startswith("`") else ""
            letters[start : start + length] = opening + blank(text[len(opening) :])
    code = "".join(letters)
    declared = set(_declared(source, tree))
    calls = [
        Name(match[0], source.place(match.start()))
        for match in NAME.finditer(code)
        if match.start() in tags or (match.start() not in declared and _is_call(code, match))
    ]
    return Outline(list(_definitions(source, code, tree, "")), calls)


def _is_call(code: str, name: re.Match[str]) -> bool:
    start, end = name.span()
    if name[0] in NOT_CALLS and code[start - 1 : start] != ".":
        return False
    if code[end : end + 1] != "." and BEFORE_CALL.search(code[max(0, start - 60) : start]):
        return True
    for mark in ("!", "?."):
        end += len(mark) if code.startswith(mark, end) else 0
    if code.startswith("<", end):
        end = _after(code, end, "<>")
    return ARGUMENTS.match(code, end) is not None


def _after(code: str, start: int, pair: str) -> int:
    """The offset just past the bracket that closes the one at `start`."""
    depth = 0
    for match in re.compile(f"=>|[{pair}]").finditer(code, start):
        depth += (match[0] == pair[0]) - (match[0] == pair[1])
        if depth == 0:
            return match.end()
    return len(code)


def _declared(source: Source, node: Any) -> Iterator[int]:
    """An object's method looks like a call, and resolves to the member that it implements."""
    for child in node.get("childItems", []):
        if child["kind"] in ("method", "getter", "setter") and "nameSpan" in child:
            yield _offsets(source, child["nameSpan"])[0]
        yield from _declared(source, child)


def _definitions(source: Source, code: str, node: Any, prefix: str) -> Iterator[Name]:
    for child in node.get("childItems", []):
        name, kind = child["text"], child["kind"]
        if not NAME.fullmatch(name):
            continue
        if kind in ("class", "module"):
            yield from _definitions(source, code, child, f"{prefix}{name}.")
        # Overloads share a node, with one span each.
        for span in child["spans"]:
            start, end = _offsets(source, span)
            found = re.compile(rf"(?<![\w$@.]){re.escape(name)}(?![\w$])").search(code, start, end)
            variable = kind in ("const", "let", "var", "property")
            if found and (
                kind in ("class", "function", "method")
                or (variable and _holds_function(code[found.end() : end]))
            ):
                yield Name(prefix + name, source.place(found.start()))


def _holds_function(declaration: str) -> bool:
    equals = re.search(r"=(?!>)", declaration)
    value = declaration[equals.end() :] if equals else ""
    value = re.sub(r"^\s*(async\s*)?", "", value)
    if value.startswith("<"):
        value = value[_after(value, 0, "<>") :]
    if not value.startswith("("):
        return re.match(r"function\b|[\w$]+\s*=>", value) is not None
    parameters = re.match(r"\s*(:|=>)", value[_after(value, 0, "()") :])
    return parameters is not None or _holds_function("=" + value[1:])


def _offsets(source: Source, span: Any) -> tuple[int, int]:
    start, end = (
        source.offset(at["line"], at["offset"] - 1) for at in (span["start"], span["end"])
    )
    return start, end
