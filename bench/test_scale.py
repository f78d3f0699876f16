"""The ratios, checks and generated notes of `scale`. Nothing here runs a tool or reads a clock."""

import json
from collections import Counter
from itertools import islice

import pytest

from benchkit.recall import Note
from benchkit.report import BenchError
from benchkit.scale import changes, hooks, index, notebook, notes, queries, shared, workload
from benchkit.scale.asking import Query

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


def test_a_first_index_is_compared_in_time_and_memory(capsys):
    builds = {"one": index.FirstIndex(2, 10e6, 1e6), "ten": index.FirstIndex(18, 45e6, 9e6)}
    index.show_builds(builds, "one")
    assert "|ten|18.00s|9.00|45|4.50|9.0|" in capsys.readouterr().out.replace(" ", "")


def test_a_checkout_is_compared_with_one_edit_for_each_file():
    *_, commit, checkout = changes.rows(changes.Changes(100, 40, 50, 60, 270), 50, "")
    assert commit[2:] == ["0.600", "1.50", "-"]
    assert checkout[2:] == ["2.700", "6.75", "0.50"]


def test_every_column_but_the_empty_hook_is_divided_by_ours():
    seconds = {"ours": 2, hooks.MANY: 3, hooks.EMPTY: 1, "2.3.2": 100}
    header, row = hooks.rows({name: {hooks.PROMPT: taken} for name, taken in seconds.items()})
    assert header[5:] == ["many notes / ours", "2.3.2 / ours"]
    assert row[5:] == ["1.50", "50.00"]


def test_a_trace_without_a_path_fails_the_run():
    pages = {Query("trace", ("a", "b")): "a calls b", Query("trace", ("b", "a")): "No path from b"}
    with pytest.raises(BenchError, match=r"for: trace b a$"):
        queries.require_paths(pages)


def test_a_page_that_differs_with_the_keeper_fails_the_run():
    same = Query("find", ("a",))
    other = Query("find", ("b",))
    with pytest.raises(BenchError, match=r"for: find b$"):
        queries.require_same_pages({same: "1", other: "2"}, {same: "1", other: "3"})


@pytest.fixture
def generated(tmp_path):
    (tmp_path / "package-info.java").write_text("package shop;\n")
    for number in range(100):
        text = SOURCE.format(number=number).replace("NAME", f"Cart{number}")
        (tmp_path / f"Cart{number}.java").write_text(text)
    paths = [file.name for file in tmp_path.iterdir()]
    return lambda count, **options: list(islice(notes.generate(tmp_path, paths, **options), count))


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


def test_each_note_gets_two_corrections_and_two_stamps(generated):
    written = {f"n{at}": spec for at, spec in enumerate(generated(10, absences=False))}
    batches = list(shared.further_batches(written))
    assert len(batches) == shared.FURTHER_WRITES
    assert all([spec["id"] for spec in batch] == list(written) for batch in batches)
    _, _, corrections, stamps = batches
    assert corrections[0]["summary"] == f"{shared.LAST_CORRECTION} {written['n0']['summary']}"
    assert corrections[9].keys() == {"id", "body"}
    assert [len(stamp["verified"]) for stamp in stamps] == [1] * 8 + [3, 1]


def test_a_clone_has_new_ids_and_is_about_its_own_copy():
    old, new = (Note.named(None, path).id for path in ["a/B.java", "copy1/a/B.java"])
    written = {old: {"path": "a/B.java"}, "log": {"title": "Log"}}
    files = {
        f"{shared.CHANGES}/{old}_1-f.stamp": f'{{"id":  "{old}","verified": ["a/B.java"]}}',
        f"{shared.LOGS}/log.jsonl": '{"id":"log","summary":"A log.","steps":[{"path":"a/B.java"}]}',
    }
    clones = shared.cloned(files, written, "copy1")
    assert {path: json.loads(text) for path, text in clones.items()} == {
        f"{shared.CHANGES}/{new}_1-f.stamp": {"id": new, "verified": ["copy1/a/B.java"]},
        f"{shared.LOGS}/copy1-log.jsonl": {
            "id": "copy1-log",
            "summary": "A log.",
            "steps": [{"path": "copy1/a/B.java"}],
        },
    }


def test_a_notebook_is_divided_by_the_next_smaller_of_its_form():
    taken = dict(zip([notebook.FEW, *notebook.DIVISORS], [2, 3, 5, 24, 60], strict=True))
    header, row = notebook.rows("Time", {hooks.PROMPT: taken}, str)
    assert dict(zip(header[6:], row[6:], strict=True)) == {
        "1x files / 50 notes": "1.50",
        "1x logs / 50 notes": "2.50",
        "10x files / 1x files": "8.00",
        "10x logs / 1x logs": "12.00",
    }


@pytest.mark.parametrize("key", ["total", "changeFiles", "warnings", "flagged", "disputed"])
def test_a_notebook_that_is_not_read_whole_fails_the_run(key):
    column = notebook.Column(None, 5, 20, "")
    status = dict.fromkeys(["warnings", "flagged", "disputed", "private"], 0)
    status |= {"total": 5, "changeFiles": 20}
    notebook.require_all_read(status, column)
    with pytest.raises(BenchError, match="kb status"):
        notebook.require_all_read(status | {key: 1}, column)


def test_a_hook_that_misses_the_latest_correction_fails_the_run():
    notebook.require_recall(notebook.FILES, hooks.PLAIN_READ, "", "New text")
    notebook.require_recall(notebook.FILES, hooks.PROMPT, "[fresh] New text.", "New text")
    for hook, injected in (hooks.PROMPT, "[fresh] Old text."), (hooks.NOTED_READ, ""):
        with pytest.raises(BenchError, match="did not recall"):
            notebook.require_recall(notebook.FILES, hook, injected, "New text")


def test_a_tree_without_classes_is_refused(tmp_path):
    with pytest.raises(BenchError, match="no Java class"):
        next(notes.generate(tmp_path, []))


def test_queries_for_another_tree_are_refused(tmp_path):
    with pytest.raises(BenchError, match="--queries"):
        workload.load(workload.OPENJDK, tmp_path)
