"""How the hooks at a failure and at a stated rule are scored. Nothing here runs a tool."""

from benchkit import moments
from benchkit.fit import rules


def test_a_wrong_note_beside_the_right_one_is_a_false_delivery():
    deliveries = [({"a", "b"}, {"a"}), (set(), {"a"}), (set(), set()), (set(), set())]
    assert list(moments.failure_summary(deliveries).values()) == ["1 of 4 (25%)", "1 of 2 (50%)"]


def test_lasting_prompts_and_others_are_counted_apart():
    answers = [(True, True), (False, True), (False, False)]
    assert list(moments.rule_summary(answers).values()) == ["1 of 2 (50%)", "0 of 1 (0%)"]


def test_the_fit_has_the_features_of_the_hook():
    expected = "?,? |,^,^ no,a,a b,b,b ?,dont,dont |,no,no |,|,| a,| dont"
    assert ",".join(sorted(rules.features("No, don't. a/b?"))) == expected


def test_a_word_of_one_source_gets_no_weight():
    examples = [rules.Example({"we", f"own{at % 2}"}, True, str(at % 2)) for at in range(8)]
    examples += [rules.Example({"fix"}, False, str(at % 2)) for at in range(8)]
    weights = rules.fit(examples)
    assert weights.keys() == {rules.BIAS, "we", "fix"}
    assert weights["we"] > 1 > -1 > weights["fix"]
