"""The callers measure: its scoring, and its reading of sources and of each tool's output."""

import json

import pytest

from benchkit import callers, shown
from benchkit.callers import Score, Unit, Verdict
from benchkit.oracle import go, python, source, truth, typescript
from benchkit.oracle.source import Name, Outline, Place, Source
from benchkit.oracle.truth import Symbol, Truth
from benchkit.report import BenchError
from benchkit.shown import Caller, Shown

SAVE = Symbol("db.py", "Row.save", [10], {"a.py": [1, 2], "b.py": [5], "db.py": [30]})
TRUTH = Truth("test", ["a.py", "b.py", "c.py", "d.py", "db.py"], [SAVE], {"save": {"d.py": [7]}})
ANSWER = Shown(
    [
        Caller("a.py", 1),
        Caller("a.py", 3, guess=True),
        Caller("b.py", 5, guess=True),
        Caller("c.py", 1),
        Caller("d.py", 7),
        Caller("unread.js", 1),
    ]
)


def test_scores_by_line():
    findings = callers.judge(TRUTH, SAVE, ANSWER, Unit.LINE)
    assert callers.score(findings) == Score(4, 1 / 2, 2 / 4, 1 / 4, 1 / 2, undecided=2)


def test_by_file_one_unmarked_caller_makes_the_file_unmarked():
    findings = callers.judge(TRUTH, SAVE, ANSWER, Unit.FILE)
    assert callers.score(findings) == Score(3, 1 / 2, 2 / 3, 1 / 3, 1.0, undecided=2)


def test_an_unresolved_call_excuses_only_its_own_line():
    findings = callers.judge(TRUTH, SAVE, Shown([Caller("d.py", 8)]), Unit.LINE)
    assert [f.verdict for f in findings if f.caller.path == "d.py"] == [Verdict.WRONG]


def test_details_quote_misses_and_wrong_unmarked_callers(tmp_path):
    for name in TRUTH.files:
        (tmp_path / name).write_text("".join(f"  line {n}\n" for n in range(1, 40)))
    results = {("ours", unit): callers.judge(TRUTH, SAVE, ANSWER, unit) for unit in Unit}
    callers.write_details(results, tmp_path, tmp_path / "out")
    rows = map(json.loads, (tmp_path / "out").read_text().splitlines())
    assert [(row["verdict"], row["caller"], row["source"]) for row in rows] == [
        ("missed", "a.py:2", "line 2"),
        ("wrong", "c.py:1", "line 1"),
        ("missed", "db.py:30", "line 30"),
    ]


def our_symbol(name, first, path):
    caller = {"path": path, "line": 1, "guess": False}
    return {"name": name, "firstLine": first, "lastLine": first + 3, "callers": [caller]}


def test_our_overloads_are_joined():
    rows = [("Row.save", 9, "a.py"), ("Row.save", 20, "b.py"), ("Table.save", 40, "c.py")]
    output = json.dumps({"symbols": [our_symbol(*row) for row in rows]})
    assert shown.read_ours(output, SAVE).callers == [Caller("a.py", 1), Caller("b.py", 1)]


def test_our_symbol_is_found_by_place_when_it_is_qualified_differently():
    output = json.dumps({"symbols": [our_symbol("save", 9, "a.py"), our_symbol("save", 40, "b")]})
    assert shown.read_ours(output, SAVE).callers == [Caller("a.py", 1)]


NPM_PAGE = """\
db.py (90 lines, importedBy: 3)

Callers (per exported symbol):
  save:
    c.py:4 (main)
  Row.save:
    a.py:1 (one); a.py:2 (Two.run) +3 more
    my app/b.py (three)
    [+2 more caller files]

Related (shares rare tokens):
    d.py:1 (other)
"""


def test_npm_page_gives_the_files_under_the_symbol():
    assert shown.read_npm(NPM_PAGE, SAVE) == Shown([Caller("a.py"), Caller("my app/b.py")], 2)
    assert shown.read_npm("db.py (90 lines)\n", SAVE) == Shown()


def test_codegraph_gives_the_calls_of_the_one_definition():
    def definition(name, line, **relationships):
        return {
            "definition": {"qualifiedName": name, "filePath": "db.py", "startLine": line},
            "callers": [{"filePath": k, "relationships": v} for k, v in relationships.items()],
        }

    rows = [
        definition("Row::save", 9, a=["calls"], b=["imports"], c=["references", "instantiates"]),
        definition("Table::save", 40, d=["calls"]),
    ]
    answer = shown.read_codegraph(json.dumps({"definitions": rows}), SAVE)
    assert answer.callers == [Caller("a"), Caller("c")]
    assert shown.read_codegraph('Symbol "save" not found\n', SAVE) == Shown()


@pytest.mark.parametrize("read", [shown.read_ours, shown.read_codegraph])
def test_unreadable_output_is_an_error_not_an_empty_answer(read):
    with pytest.raises(BenchError):
        read("panic", SAVE)


def test_truth_holds_resolved_calls_and_keeps_the_unresolved_apart():
    defined, called, unknown, foreign = (Place("a.py", line, 4) for line in (1, 5, 6, 7))
    helper = Place("tests/b.py", 1, 4)

    class Checker:
        name = "test"

        def outline(self, path):
            sites = [Name("f", place) for place in (defined, called, unknown, foreign)]
            return {
                "a.py": Outline([Name("f", defined)], sites),
                "tests/b.py": Outline([Name("helper", helper)], []),
            }.get(path)

        def resolve(self, place):
            return {called: [defined], foreign: [helper]}.get(place, [])

    assert truth.build(Checker(), ["a.py", "broken.py", "tests/b.py"]) == Truth(
        "test",
        ["a.py", "tests/b.py"],
        [Symbol("a.py", "f", [1], {"a.py": [5]})],
        {"f": {"a.py": [6]}},
    )


def test_which_paths_are_tests():
    tests = ["tests/a.py", "p/__tests__/a.ts", "dts-test/a.ts", "a_test.go", "a.spec.ts"]
    assert all(map(source.is_test, tests))
    assert not any(map(source.is_test, ["flask/testing.py", "latest/a.go", "contest.ts"]))


PYTHON = """\
class Row:
    def __init__(self): ...
    @property
    def size(self): ...
    @db.retry
    def save(self):
        def local(): ...
        return "\U0001f600" + (self
            .load()) + "\U0001f600" + Box[int]()
"""


def test_python_outline():
    outline = python.outline("a.py", PYTHON.encode())
    assert outline.definitions == [
        Name("Row", Place("a.py", 1, 6)),
        Name("Row.save", Place("a.py", 6, 8)),
    ]
    assert [(name, *place[1:]) for name, place in outline.calls] == [
        ("property", 3, 5),
        ("retry", 5, 8),
        ("load", 9, 13),
        ("Box", 9, 30),
    ]
    assert python.outline("a.py", b"print 1") is None


def test_go_calls_are_outside_comments_and_strings():
    text = b'a.B("no()", `no()`) // no()\n/* no()\n*/ Map[[]int](func() {}, \'"\', c())'
    found = go.calls(Source("a.go", text))
    assert [(name, place.line) for name, place in found] == [("B", 1), ("Map", 3), ("c", 3)]
    assert go.qualified("(*Cache[K, V]).Get") == "Cache.Get"


def test_typescript_calls():
    text = "@ns.dec x; new Box; a.b?.(); c<() => D<E>>(); if (f < g) tag`no()`; p.catch(); // no()"
    tokens = [text.index("`"), 6, typescript.STRING, text.index("//"), 7, typescript.COMMENT]
    outline = typescript.outline(Source("a.ts", text.encode()), tokens, {})
    assert [call.text for call in outline.calls] == ["dec", "Box", "b", "c", "tag", "catch"]


@pytest.mark.parametrize(
    ("text", "is_function"),
    [
        ("f = async <T>(a: T): T => a", True),
        ("f: (a: A) => B = a => a", True),
        ("f = (function () {}) as F", True),
        ("f = (a + b) * 2", False),
        ("f = <any>{}", False),
        ("f = make(() => 1)", False),
    ],
)
def test_a_typescript_constant_is_sampled_when_it_is_written_as_a_function(text, is_function):
    span = {"start": {"line": 1, "offset": 1}, "end": {"line": 1, "offset": len(text) + 1}}
    tree = {"childItems": [{"text": "f", "kind": "const", "spans": [span]}]}
    assert (
        bool(typescript.outline(Source("a.ts", text.encode()), [], tree).definitions) == is_function
    )
