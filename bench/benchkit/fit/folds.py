"""Fit without each repository in turn, and rank that repository's files with the outcome."""

from dataclasses import dataclass

from benchkit.fit import present, softmax
from benchkit.fit.candidates import Result, Signals
from benchkit.report import BenchError, progress

# Set by judgement, for kinds of query that fixes do not ask.
JUDGED = ["quoted", "mentioned", "noted", "routed", "superseded", "passesOn"]
DECIMALS = 2


@dataclass(frozen=True)
class Fitter:
    present: Signals
    # The signals to fit. The others keep their present weights.
    free: list[str]
    penalty: float

    def leave_each_out(self, results: dict[str, list[Result]]) -> dict[str, Signals]:
        """By repository, the weights fitted on all the others."""
        fitted = {}
        for left_out in results:
            progress(f"fitting without {left_out}")
            others = [it for name, group in results.items() if name != left_out for it in group]
            fitted[left_out] = self.fit(others)
        return fitted

    def fit(self, results: list[Result]) -> Signals:
        """The penalty pulls towards zero: the present weights may have seen what is left out."""
        fixed = {name: weight for name, weight in self.present.items() if name not in self.free}
        examples = []
        for result in results:
            open_to_weights = result.candidates[self._named(result) :]
            is_gold = [candidate.path in result.gold for candidate in open_to_weights]
            if any(is_gold):
                features = [[it.signals[name] for name in self.free] for it in open_to_weights]
                offsets = [it.total(fixed) for it in open_to_weights]
                shares = [flag / sum(is_gold) for flag in is_gold]
                examples.append(softmax.Example(features, offsets, shares))
        if not examples:
            raise BenchError("no question to fit on has a gold file among its candidates")
        # Rounded here, so that the weights that are scored are the ones that are printed.
        rounded = [round(weight, DECIMALS) for weight in softmax.fit(examples, self.penalty)]
        return self.present | dict(zip(self.free, rounded, strict=True))

    def rerank(self, result: Result, weights: Signals) -> list[str]:
        """The order that `find` would give with these weights."""
        named = self._named(result)
        weighed = sorted(result.candidates[named:], key=lambda it: (-it.total(weights), it.path))
        return [it.path for it in [*result.candidates[:named], *weighed]] + result.unread

    def _named(self, result: Result) -> int:
        """How many files lead because the query names them.

        The JSON does not say. It shows only where a file stands above one with a higher sum.
        """
        totals = [candidate.total(self.present) for candidate in result.candidates]
        for place in range(len(totals) - 1, 0, -1):
            if totals[place] > totals[place - 1] + present.TOLERANCE:
                return place
        return 0
