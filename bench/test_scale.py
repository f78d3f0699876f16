"""The verdicts and the generated notes of `scale`. Nothing here runs a tool or reads a clock."""

import json
from collections import Counter
from itertools import islice

import pytest

from benchkit.recall import Note
from benchkit.report import BenchError
from benchkit.scale import notes, targets, workload
from benchkit.scale.targets import MB, Changes, FirstIndex, Verdict

SOURCE = """\
/* Copyright boilerplate */
package shop;
/** Rounds every price before totals, taxes, refunds, coupons, orders and invoices change. */
public class NAME {{
    public int total{number}(int cents) {{
        return cents;
    }}
}}
"""


def held(verdicts):
    return [verdict.holds for verdict in verdicts]


def hooks(prompt, noted, plain):
    return dict(zip(targets.HOOK_SPEED_UPS, (prompt, noted, plain), strict=True))


def test_a_limit_itself_holds_in_both_directions():
    assert held([Verdict("", value, 2) for value in (1, 2, 3)]) == [True, True, False]
    assert held([Verdict("", value, 2, True) for value in (1, 2, 3)]) == [False, True, True]


def test_a_target_without_a_figure_does_not_hold():
    verdicts = [targets.kept_finds(None), targets.find_growth({}, {}, 10, is_kept=True)]
    assert held(verdicts) == [False, False]
    assert targets.render(verdicts).count("NOT MEASURED") == 2


def test_the_first_index_is_judged_on_time_memory_and_size():
    assert held(targets.first_index(FirstIndex(17, 401 * MB, 120 * MB), 9)) == [True, False, True]
    assert held(targets.first_index(FirstIndex(19, 400 * MB, 121 * MB), 9)) == [False, True, False]


@pytest.mark.parametrize(("command", "limit"), [("find", 30), ("gs", 40), ("trace", 120)])
def test_the_slowest_query_decides(command, limit):
    assert targets.queries(command, {"a": 1, "b": limit}, scan=120).holds
    assert not targets.queries(command, {"a": 1, "b": limit + 1}, scan=120).holds


def test_the_keeper_must_be_fast_small_and_change_no_page():
    assert held(targets.keeper({"a": 8}, 120, 99 * MB, 0)) == [True] * 3
    assert held(targets.keeper({"a": 9}, 120, 101 * MB, 1)) == [False] * 3


def test_a_checkout_may_cost_one_edit_for_each_file():
    assert held(targets.changes(Changes(100, 40, 50, 50, 540, 50))) == [True] * 3
    assert held(targets.changes(Changes(99, 40, 50, 51, 541, 50))) == [False] * 3


def test_each_hook_has_its_own_speed_up():
    verdicts = targets.hooks_against_peer(hooks(2, 2, 2), hooks(99, 50, 49))
    assert held(verdicts) == [False, True, False]


def test_hooks_under_load_are_compared_one_by_one():
    plain = hooks(10, 2, 2)
    assert held(targets.hooks_under_load(plain, hooks(30, 6, 6), plain)) == [True, True]
    assert held(targets.hooks_under_load(plain, hooks(10, 2, 7), hooks(10, 3, 2))) == [False] * 2


def test_the_handshake_is_thirty_times_faster():
    assert held([targets.handshake(10, 300), targets.handshake(10, 299)]) == [True, False]


def test_growth_is_linear_but_threefold_with_the_keeper():
    assert held(targets.index_growth(FirstIndex(1, 1, 1), FirstIndex(10, 11, 1), 10)) == [
        True,
        False,
    ]
    assert targets.find_growth({"a": 1}, {"a": 4}, 10, is_kept=False).holds
    assert not targets.find_growth({"a": 1}, {"a": 4}, 10, is_kept=True).holds


@pytest.fixture
def generated(tmp_path):
    (tmp_path / "package-info.java").write_text("package shop;\n")
    for number in range(100):
        text = SOURCE.format(number=number).replace("NAME", f"Cart{number}")
        (tmp_path / f"Cart{number}.java").write_text(text)
    paths = [file.name for file in tmp_path.iterdir()]
    return lambda count, seed=1: list(islice(notes.generate(tmp_path, paths, seed), count))


def test_notes_depend_only_on_the_seed(generated):
    assert generated(50) == generated(500)[:50]
    assert generated(50) != generated(50, seed=2)


def test_most_notes_are_file_notes(generated):
    kinds = Counter(spec["type"] for spec in generated(50))
    assert kinds == {"file-single": 40, "flow": 5, "lesson": 5}


def test_ids_stay_distinct_when_the_files_run_out(generated):
    specs = generated(1000)
    assert len({Note.named(spec.get("title"), spec.get("path")).id for spec in specs}) == 1000
    assert sum("path" in spec for spec in specs) == 100


def test_a_file_note_names_its_own_symbols_and_no_licence(generated):
    (spec,) = generated(1)
    name = spec["path"].removesuffix(".java")
    assert spec["anchors"][0]["symbols"] == [name, name.replace("Cart", "total")]
    assert name in notes.prompt_about(spec)
    assert "boilerplate" not in json.dumps(generated(200))


def test_a_tree_without_classes_is_refused(tmp_path):
    with pytest.raises(BenchError, match="no Java class"):
        next(notes.generate(tmp_path, []))


def test_queries_for_another_tree_are_refused(tmp_path):
    with pytest.raises(BenchError, match="--queries"):
        workload.load(workload.OPENJDK, tmp_path)
