"""Python: the standard parser lists definitions and calls, and pyright resolves the calls."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchkit import obtain
from benchkit.oracle import servers
from benchkit.oracle.source import Name, Outline, Place, files, is_test

SUFFIXES = (".py",)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
# These are read or assigned, never called by name.
ACCESSOR = re.compile(r"property$|\.(getter|setter|deleter)$")


class Pyright:
    def __init__(self, lsp: servers.Lsp, root: Path, version: str) -> None:
        self.name = f"pyright {version}"
        self._lsp = lsp
        contents = {path: (root / path).read_bytes() for path in files(root, SUFFIXES)}
        self._outlines = {path: outline(path, content) for path, content in contents.items()}
        # No other name can lead to a definition here, and pyright takes its time over each call.
        self._names = {
            name.rpartition(".")[2]
            for path, found in self._outlines.items()
            if found and not is_test(path)
            for name, _ in found.definitions
        }
        for content in contents.values():
            self._names.update(re.findall(r"\bas\s+(\w+)", content.decode(errors="replace")))

    def outline(self, path: str) -> Outline | None:
        if (found := self._outlines.get(path)) is None:
            return None
        return Outline(found.definitions, [c for c in found.calls if c.text in self._names])

    def resolve(self, place: Place) -> list[Place]:
        return self._lsp.definitions(place)


@contextmanager
def checker(root: Path) -> Iterator[Pyright]:
    package = obtain.oracle_modules() / "pyright"
    config = {"extraPaths": ["src"], "ignore": ["**"]}
    (root / "pyrightconfig.json").write_text(json.dumps(config))
    # Without an interpreter, the answers cannot depend on what the user has installed.
    settings = {"python": {"pythonPath": str(root.parent / "absent" / "python")}}
    command = [obtain.program("node"), str(package / "langserver.index.js"), "--stdio"]
    with servers.started("pyright", command, root, {}) as pipe:
        version = json.loads((package / "package.json").read_text())["version"]
        yield Pyright(servers.Lsp(pipe, root, "python", settings), root, version)


def outline(path: str, content: bytes) -> Outline | None:
    """None for a file that does not parse."""
    try:
        text = content.decode("utf-8-sig")
        tree = ast.parse(text)
    except (SyntaxError, ValueError):
        return None
    lines = text.encode().splitlines()

    def place(line: int, byte: int) -> Place:
        return Place(path, line, len(lines[line - 1][:byte].decode().encode("utf-16-le")) // 2)

    definitions = []
    for name, node in _definitions(tree, ""):
        if keyword := re.search(rb"\b(def|class)\s+", lines[node.lineno - 1]):
            definitions.append(Name(name, place(node.lineno, keyword.end())))
    calls = []
    for callee in _callees(tree):
        if isinstance(callee, ast.Name | ast.Attribute):
            name = callee.id if isinstance(callee, ast.Name) else callee.attr
            line, end = callee.end_lineno or 1, callee.end_col_offset or 0
            # Before Python 3.12, positions inside a multi-line f-string can be wrong.
            if lines[line - 1][:end].endswith(name.encode()):
                calls.append(Name(name, place(line, end - len(name.encode()))))
    return Outline(definitions, sorted(calls, key=lambda call: call.place))


def _definitions(scope: ast.AST, prefix: str) -> Iterator[tuple[str, ast.stmt]]:
    for node in ast.iter_child_nodes(scope):
        if not isinstance(node, DEFINITIONS):
            yield from _definitions(node, prefix)
            continue
        accessor = any(ACCESSOR.search(ast.unparse(each)) for each in node.decorator_list)
        if not (accessor or re.fullmatch(r"__\w+__", node.name)):
            yield prefix + node.name, node
        if isinstance(node, ast.ClassDef):
            yield from _definitions(node, f"{prefix}{node.name}.")


def _callees(tree: ast.AST) -> Iterator[ast.expr]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Call):
            # `Box[int]()` calls Box.
            yield node.func.value if isinstance(node.func, ast.Subscript) else node.func
        elif isinstance(node, DEFINITIONS):
            yield from node.decorator_list
