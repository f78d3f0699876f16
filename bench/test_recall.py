"""How recall is scored, and that the committed sets load. Nothing here runs a tool."""

import json
from pathlib import Path

import pytest

from benchkit import claude, recall
from benchkit.fit import gate
from benchkit.recall import Answer, Note
from benchkit.report import BenchError

FILE = Note.named(None, "src/flask/app.py")
FLOW = Note.named("How login works", None)


def test_ids_are_derived_as_kb_write_does():
    assert (FILE.id, FLOW.id) == ("src-flask-app-py-a0402e78", "how-login-works")
    assert Note.named("a" * 59 + " b", None).id == "a" * 59


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        (f"see notes/{FILE.id}.md", [FILE]),
        ("How login works: by cookie", [FLOW]),
        ("how-login-works-2", []),
        ("- **src/flask/app.py** the app", [FILE]),
        ("- src/flask/app.pyi", []),
        ("- How login works, in src/flask/app.py", [FLOW]),
        ("[how-login-works]\n- src/flask/app.py is a step", [FLOW]),
    ],
)
def test_which_notes_a_page_injects(text: str, expected: list[Note]):
    assert recall.detect([FILE, FLOW], text) == [note.title for note in expected]


@pytest.mark.parametrize(
    ("stdout", "expected"),
    [
        ("\n", ""),
        ("{}", ""),
        ("plain\n", "plain"),
        ("[1]", "[1]"),
        ('{"hookSpecificOutput": {"additionalContext": "note"}}', "note"),
    ],
)
def test_only_what_reaches_the_agent_is_read(stdout: str, expected: str):
    assert claude.injected_text(stdout) == expected


def answer(relevant: str, injected: str, size: int) -> Answer:
    return Answer("set", "ours", "p", "kind", "text", list(relevant), list(injected), size)


def test_precision_counts_notes_and_the_other_shares_count_prompts():
    answers = [
        answer("ab", "abc", 300),
        answer("a", "", 0),
        answer("", "c", 150),
        answer("", "", 50),
        answer("", "", 0),
    ]
    assert recall.summary(answers) == {
        "": "set: ours",
        "prompts": "5",
        "precision": "50.0% (2/4)",
        "hit rate": "50.0% (1/2)",
        "silence": "33.3% (1/3)",
        "bytes a prompt": "100",
    }


def test_a_tool_that_never_speaks_has_no_precision():
    assert recall.summary([answer("a", "", 0)])["precision"] == "-"


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("", "no prompts"),
        ("{", "not a recall set"),
        ('{"id": "p"}', "not a recall set"),
        ('{"id": "p", "kind": "k", "prompt": "t", "relevant": ["b.py"]}', "unknown notes"),
    ],
)
def test_an_unusable_set_is_refused(tmp_path: Path, line: str, complaint: str):
    (tmp_path / "notes.json").write_text(json.dumps([{"path": "a.py"}]))
    (tmp_path / "prompts.jsonl").write_text(line)
    with pytest.raises(BenchError, match=complaint):
        recall.load_set(tmp_path)


@pytest.mark.parametrize("name", recall.CORPORA)
def test_a_committed_set_is_consistent(name: str):
    labelled = recall.load_set(recall.SETS / name)
    assert len({prompt.id for prompt in labelled.prompts}) == len(labelled.prompts)
    for prompt in labelled.prompts:
        assert prompt.kind.startswith("none-") == (not prompt.relevant), prompt.id
    for note in labelled.notes:
        assert recall.detect(labelled.notes, f"- {note.title} [{note.id}]") == [note.title]


def test_a_floor_fails_on_the_first_figure_below_it():
    answers = [answer(["a"], ["a", "b"], 9), answer([], [], 0)]
    recall.check_floor(answers, [50, 100, 100])
    with pytest.raises(BenchError, match="precision is 50"):
        recall.check_floor(answers, [51, 100, 100])


def test_the_fit_finds_the_odds_of_each_group():
    cells = [(0, True, 100), (0, False, 900), (1, True, 500), (1, False, 500)]
    examples = [gate.Example({"x": x}, label) for x, label, count in cells for _ in range(count)]
    assert gate.fit(examples) == pytest.approx({"bias": -2.2, "x": 2.2}, abs=0.05)
