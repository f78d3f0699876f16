"""The arithmetic and parsing behind the tables. Nothing here runs a tool or reads a clock."""

from pathlib import Path

import pytest

from benchkit import freshness, ranking, speed, tools
from benchkit.freshness import Truth
from benchkit.report import BenchError


def test_metrics_count_each_gold_file_at_its_rank():
    assert ranking.metrics(list("xayzwb"), ["a", "b"]) == {
        "hit@1": 0,
        "hit@5": 1,
        "recall@5": 0.5,
        "recall@10": 1,
        "MRR": 0.5,
    }


def test_a_hit_below_the_top_ten_scores_nothing():
    assert set(ranking.metrics(list("0123456789a"), ["a"]).values()) == {0}


def test_a_failed_query_lowers_the_scores_but_not_the_page_size():
    hit = ranking.Answer("ours", "terms", "q1", ["a"], ["a"], 100)
    failure = ranking.Answer("ours", "terms", "q2", ["a"], [], None)
    row = ranking.summary([hit, failure])
    assert (row["MRR"], row["page bytes"], row["failed"]) == ("0.500", "100", "1")


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("", "no questions"),
        ("{", ":1: need JSON"),
        ('{"id": "q", "text": "t", "terms": ["t"], "gold": []}', "no file"),
        ('{"id": "q", "text": "t", "terms": ["t"], "gold": ["gone.py"]}', "wrong corpus"),
    ],
)
def test_an_unusable_question_set_is_refused(tmp_path: Path, line: str, complaint: str):
    (tmp_path / "set.jsonl").write_text(line)
    with pytest.raises(BenchError, match=complaint):
        ranking.load_questions(tmp_path / "set.jsonl", tmp_path)


def test_json_ranking_drops_repeats_and_refuses_anything_else():
    assert tools.json_ranking('{"ranked": [{"path": "a"}, {"path": "a"}]}') == ["a"]
    with pytest.raises(BenchError):
        tools.json_ranking("nothing found")


def test_pages_are_read_in_order_without_their_asides():
    npm = "▸ a.py   [2/2]\n   L1: [1/2] x\n  [1/2] b c.py  — why\n  aside.py\n  [1/2] d.md\n"
    assert tools.npm_page_ranking(npm) == ["a.py", "b c.py", "d.md"]
    codegraph = "- `f` (aside.py:3)\n**`a.py`** — f\n1\t- x: y:1\n- b.py: g:7, h:9\n- a.py: i:2\n"
    assert tools.codegraph_page_ranking(codegraph) == ["a.py", "b.py"]


@pytest.mark.parametrize(
    ("new_source", "expected"),
    [
        ("# A comment.\ndef f(x):\n    return (x + 1)", Truth.SAME),
        ("def f(x): return x + 2", Truth.CHANGED),
        ("@cache\ndef f(x): return x + 1", Truth.CHANGED),
        ("async def f(x): return x + 1", Truth.CHANGED),
        ("", Truth.CHANGED),
        ("def f(x):\n    'Docs.'\n    return x + 1", Truth.EITHER),
        ("class C:\n    def g(x): return x + 1", Truth.EITHER),
    ],
)
def test_what_became_of_a_function(tmp_path: Path, new_source: str, expected: Truth):
    def parse(source: str):
        (tmp_path / "m.py").write_text(source)
        return freshness.functions(tmp_path)

    assert freshness.truths(parse("def f(x): return x + 1"), parse(new_source)) == [expected]


def test_false_alarms_and_missed_changes():
    labels = [
        (Truth.SAME, "intact"),
        (Truth.SAME, "changed"),
        (Truth.CHANGED, "fresh"),
        (Truth.CHANGED, "missing"),
        (Truth.EITHER, "changed"),
    ]
    assert freshness.summary(labels) == {
        "unchanged": "2",
        "false alarms": "1",
        "rate": "50.0%",
        "changed": "2",
        "missed changes": "1",
    }


def finds(seconds: float) -> dict[str, float]:
    return dict.fromkeys(speed.FINDS, seconds)


def test_one_slow_query_sets_the_lowest_ratio():
    times = {"ours": finds(1) | {speed.FINDS[0]: 2}, "2.3.2": finds(50), "rg": finds(3)}
    last_row = speed.render(times).splitlines()[-1]
    assert last_row.replace(" ", "") == "|find,lowestratio|-|-|-|25.00|1.50|"


def test_there_are_no_ratios_without_our_binary():
    page = speed.render({"2.3.2": finds(1), "rg": finds(1)})
    assert "/ ours" not in page
    assert speed.FIND_LOWEST not in page
