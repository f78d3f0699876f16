"""How labels are scored, and that the committed sets load. Nothing here runs a tool."""

from pathlib import Path

import pytest

from benchkit import labels
from benchkit.labels import Labelled
from benchkit.report import BenchError

HERE = Path(__file__).parent


def test_each_share_has_its_own_whole():
    notes = [
        Labelled(is_false=True, is_stale=True, is_broken=True),
        Labelled(is_false=True, is_stale=False, is_broken=False),
        Labelled(is_false=False, is_stale=True, is_broken=True),
        Labelled(is_false=False, is_stale=True, is_broken=True),
    ]
    assert list(labels.summary(notes).values()) == [
        "1 of 2 (50%)",
        "2 of 2 (100%)",
        "1 of 2 (50%)",
        "1 of 3 (33%)",
    ]


@pytest.mark.parametrize("name", ["labels/miniflux", "recall/healthchecks", "recall/scrapy"])
def test_a_committed_set_has_true_and_false_notes(name):
    assert {True, False} <= set(labels.read_truth(HERE / name).is_false)


def test_a_folder_without_verdicts_is_refused():
    with pytest.raises(BenchError, match="no set of judged notes"):
        labels.read_truth(HERE / "recall/fastify")
