"""The fit, on seeded synthetic rankings and scratch histories. Nothing here runs our binary."""

import json
import math
import random
import subprocess

import pytest

from benchkit.fit import candidates, gain, measure, present, softmax, sources
from benchkit.fit.candidates import Candidate, Result
from benchkit.fit.folds import Fitter
from benchkit.report import BenchError
from benchkit.sandbox import sandbox
from benchkit.tools import Tool
from test_questions import commit

PRESENT = {"title": 0.3, "brandNew": -0.8, "quoted": 2.0}
TRUE = {"title": 1.5, "brandNew": 0.7, "quoted": 2.0}
FITTER = Fitter(PRESENT, ["title", "brandNew"], penalty=1.0)


def page(files, gold, mode="terms"):
    """Scores the files, which are in order, as `find` does with the present weights."""
    rows = []
    score = 100.0
    previous = -math.inf
    for file in files:
        total = file.total(PRESENT)
        score *= math.exp(min(total - previous, 0) / 2)
        previous = total
        rows.append({"path": file.path, "score": round(score, 4), "signals": file.signals})
    rows.append({"path": "unread", "score": 0})
    return candidates.parse(json.dumps({"ranked": rows}), mode, gold)


def synthetic(truth, count, seed):
    """Questions whose gold file is drawn from a softmax with the true weights."""
    chance = random.Random(seed)
    results = []
    for number in range(count):
        files = [
            Candidate(f"file{n}", 0, {name: chance.gauss(0, 1) for name in truth} | {"noted": 0})
            for n in range(8)
        ]
        (gold,) = chance.choices(files, [math.exp(file.total(truth)) for file in files])
        files.sort(key=lambda file: -file.total(PRESENT))
        results.append(page(files, [gold.path], "text" if number % 2 else "terms"))
    return results


def titled(path, title):
    return Candidate(path, 0, {"title": title, "brandNew": 0, "quoted": 0, "noted": 0})


def test_the_fit_recovers_known_weights():
    assert FITTER.fit(synthetic(TRUE, 2000, seed=1)) == pytest.approx(TRUE, abs=0.1)


def test_a_fixed_signal_keeps_its_weight_against_the_data():
    assert FITTER.fit(synthetic(TRUE | {"quoted": -3}, 100, seed=1))["quoted"] == 2.0


def test_the_penalty_bounds_a_signal_that_is_never_wrong():
    (weight,) = softmax.fit([softmax.Example([[1], [0]], [0, 0], [1, 0])], penalty=0.5)
    assert 0.5 * weight == pytest.approx(1 / (1 + math.exp(weight)), abs=1e-3)


def test_a_step_that_overshoots_is_shortened():
    (weight,) = softmax.fit([softmax.Example([[1], [0]], [-20, 0], [0.5, 0.5])], penalty=1e-6)
    assert weight == pytest.approx(20, abs=0.01)


def test_a_repository_has_no_say_in_its_own_weights():
    others = {"a": synthetic(TRUE, 50, seed=1), "b": synthetic(TRUE, 50, seed=2)}
    usual = FITTER.leave_each_out(others | {"c": synthetic(TRUE, 50, seed=3)})
    contrary = FITTER.leave_each_out(others | {"c": synthetic(TRUE | {"title": -5}, 200, seed=4)})
    assert usual["c"] == contrary["c"] == FITTER.fit(others["a"] + others["b"])
    assert usual["a"]["title"] > 0 > contrary["a"]["title"]


def test_a_repository_is_scored_with_the_others_weights():
    results = {"a": synthetic(TRUE, 40, seed=1), "b": synthetic(TRUE, 40, seed=2)}
    files = [titled("high", 1), titled("low", 0)]
    results["contrary"] = [page(files, ["low"], mode) for mode in ["terms", "text"] * 500]
    output = measure.render(results, ["quoted"], 1.0).replace(" ", "")
    assert "|terms:contrary|500|0.000|1.000|0.500|0.000|1.000|0.500|" in output
    assert "\ntitle:-" in output


def test_questions_without_a_gold_candidate_are_not_fitted_on():
    usable = synthetic(TRUE, 20, seed=1)
    hopeless = [page([titled("a", 1), titled("b", 0)], ["unread"]), Result("text", ["a"], [], [])]
    assert FITTER.fit(usable + hopeless) == FITTER.fit(usable)
    with pytest.raises(BenchError, match="gold file among"):
        FITTER.fit(hopeless)


def test_the_present_weights_are_solved_from_the_scores():
    named_first = page([titled("named", 0), titled("better", 9)], [])
    results = [named_first, *synthetic(TRUE, 10, seed=1)]
    assert present.weights(results) == pytest.approx(PRESENT, abs=1e-3)


def test_scores_that_no_weights_explain_are_refused():
    files = [Candidate(str(n), 100 - 30 * n, {"title": -n}) for n in range(4)]
    with pytest.raises(BenchError, match="weighted sum"):
        present.weights([Result("terms", [], files, [])])


def test_named_files_stay_first_and_unread_ones_last():
    result = page([titled("named", 2), titled("a", 3), titled("b", 1)], [])
    assert FITTER.rerank(result, PRESENT) == ["named", "a", "b", "unread"]
    assert FITTER.rerank(result, {"title": -1}) == ["named", "b", "a", "unread"]


def test_any_signal_in_the_json_is_fitted_and_printed_for_pasting():
    results = {"a": synthetic(TRUE, 20, seed=1), "b": synthetic(TRUE, 20, seed=2)}
    output = measure.render(results, ["quoted", "noted"], 1.0)
    pasted = output.rpartition("\n\n")[2].split()
    assert pasted[::2] == ["title:", "brand_new:"]
    assert "never varies" in output
    with pytest.raises(BenchError, match="qouted is no signal"):
        measure.render(results, ["qouted"], 1.0)


@pytest.fixture
def history(tmp_path):
    folder = tmp_path / "shop@home"
    folder.mkdir()
    commit(folder, "Start", {"README": "0"})
    commit(folder, "Add a cart", {"cart.go": "0", ".gitattributes": "cart.go export-ignore"})
    for number in range(1, 7):
        commit(folder, f"Fix the empty cart total {number}", {"cart.go": str(number)})
    return folder


def test_the_default_commit_is_far_enough_back(history):
    drawn = sources.from_history(str(history), 3).questions
    assert [question.text[-1] for question in drawn] == ["3", "4", "5"]


def test_a_short_history_gives_what_it_has(history):
    assert len(sources.from_history(str(history), 80).questions) == 4


def test_a_commit_is_checked_out_without_its_future_or_a_change_to_the_clone(history):
    source = sources.from_history(f"{history}@HEAD~2", 80)
    with sandbox(Tool("none", "true", list)) as box:
        source.check_out(box)
        assert (box.repo / "cart.go").read_text() == "4"
        assert box.git("rev-list", "--all", "--count").strip() == "6"
        assert box.git("rev-parse", "HEAD").strip() == source.commit
    assert subprocess.check_output(["git", "-C", history, "status", "--porcelain"]) == b""


@pytest.mark.parametrize(
    ("endings", "complaint"),
    [
        ([""], "at least two"),
        (["", "/.git@HEAD~2"], "repeats"),
        (["@HEAD"], "no later commit"),
        (["@nowhere"], "@nowhere: git rev-parse"),
    ],
)
def test_unusable_sources_are_refused(history, endings, complaint):
    with pytest.raises(BenchError, match=complaint):
        sources.load([f"{history}{ending}" for ending in endings], [], 80)


def test_the_gain_is_shown_without_history_and_then_with_it():
    def asked(*paths):
        files = [Candidate(path, 1.0, {}) for path in paths]
        return [Result(mode, ["a.py"], files, []) for mode in ("terms", "text")]

    table = gain.render({"shop": [asked("b.py", "c.py", "a.py"), asked("a.py")]}).replace(" ", "")
    assert "|terms:shop|1|0.000|1.000|1.000|1.000|0.333|1.000|" in table
