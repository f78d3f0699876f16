"""The scoring of call paths and of inferred links. Nothing here runs a tool."""

import json

import pytest

from benchkit import inferred, trace
from benchkit.report import BenchError
from benchkit.trace import Answer, Flow, Hop

RUN = Hop("Job.run", "e.run()", "def run(self):")
FLOW = {
    "id": "f",
    "from": "main",
    "to": "run",
    "start": {"name": "main", "path": "main.py", "line": 1},
    "hops": [{"name": "Job.run", "path": "job.py", "line": 2, "site": 2}],
}


@pytest.mark.parametrize(
    ("page", "is_found"),
    [
        ("2\t    e.run()\n7\t    def run(self):\n", True),
        ("main.py:2 `e.run()` (inferred)\ndef run(self):", True),
        ("e.run()\nJob.run job.py:2", False),
        ("main -> run\ndef run(self):", False),
        ("queue.run()\nself.e.run()\ndef run(self):", False),
    ],
)
def test_a_hop_needs_its_call_and_its_definition(page, is_found):
    assert trace.missed([RUN], page) == ([] if is_found else [RUN])


def load(folder, flow):
    (folder / "main.py").write_text("def main(e):\r\n    e.run()\r\n")
    (folder / "job.py").write_text("class Job:\n    def run(self):\n        pass\n")
    (folder / "flows.jsonl").write_text(json.dumps(flow))
    return trace.load_flows(folder / "flows.jsonl", folder)


def test_a_call_site_is_read_from_the_callers_file(tmp_path):
    assert load(tmp_path, FLOW) == [Flow("f", "main", "run", [RUN])]


@pytest.mark.parametrize("change", [{"line": 3}, {"site": 0}, {"site": 9}, {"path": "gone.py"}])
def test_a_flow_that_does_not_fit_the_corpus_is_refused(tmp_path, change):
    with pytest.raises(BenchError, match="wrong corpus"):
        load(tmp_path, FLOW | {"hops": [FLOW["hops"][0] | change]})


def test_a_failed_flow_loses_its_hops_and_leaves_every_tools_cost():
    flows = [Flow(name, "main", "run", [RUN, RUN]) for name in "ab"]
    answers = {
        "ours": [Answer([], 100, 0.01), None],
        "peer": [Answer([RUN], 400, 0.5), Answer([], 900, 2)],
    }
    *_, total, _, failure, miss = trace.render(flows, answers).splitlines()
    cells = [cell.strip() for cell in total.strip("|").split("|")]
    assert cells == ["total", "2/4", "3/4", "100", "400", "4.00", "10.0 ms", "500.0 ms", "50.00"]
    assert (failure, miss) == ("- b: ours failed", "- a: peer missed Job.run")


def links(*kinds):
    callees = [
        {
            "name": f"f{line}",
            "path": "b.py",
            "firstLine": 1,
            "link": {
                "kind": kind,
                "inferred": kind != "call",
                "site": {"path": "a.py", "line": line, "text": "f()"},
            },
        }
        for line, kind in enumerate(kinds, 1)
    ]
    page = {"symbols": [{"name": "main", "path": "a.py", "callees": callees}]}
    return inferred.read_links(json.dumps(page))


def test_only_inferred_callees_are_links():
    assert [link.key for link in links("call", "event")] == [("a.py:main", "b.py:f2", "a.py:2")]


def test_precision_counts_labelled_links_by_kind():
    drawn = links("guess", "guess", "guess", "event")
    assert inferred.summary(drawn, {drawn[0].key: True, drawn[1].key: False})[1:] == [
        ["event", "1", "0", "0", "-"],
        ["guess", "3", "2", "1", "50.0%"],
        ["total", "4", "2", "1", "50.0%"],
    ]


def labels(folder, *answers):
    row = json.loads(inferred.blank_label(links("guess")[0]))
    path = folder / "labels.jsonl"
    path.write_text("\n".join(json.dumps(row | {"right": right}) for right in answers))
    return inferred.load_labels(path)


def test_a_printed_row_is_a_label_once_it_is_filled_in(tmp_path):
    assert labels(tmp_path, None) == {}
    assert labels(tmp_path, None, False) == {links("dispatch")[0].key: False}


@pytest.mark.parametrize(
    ("answers", "complaint"), [(["no"], ":1: right must be"), ([True, False], ":2: an earlier row")]
)
def test_an_unclear_label_is_refused(tmp_path, answers, complaint):
    with pytest.raises(BenchError, match=complaint):
        labels(tmp_path, *answers)
