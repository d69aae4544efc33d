"""Several rules' scores, side by side."""

from collections.abc import Mapping
from typing import Any, ClassVar

lazy import pandas as pd

from graphssl._utils.summary import Summary, Tabulated
from graphssl.tasks.evaluation.rules import Call
from graphssl.tasks.evaluation.score import Score


class Comparison[S](Tabulated, dict[str, S]):
    """A score for each rule, by name, with the best first.

    Attributes:
        rules: By the same names, the keywords with which to run each.
        tested: How many labels were hidden.
        ignored: How many labels `unknown="ignore"` left out.
    """

    # For each of a score's measures, its heading and its format. The first two decide the best.
    MEASURES: ClassVar[dict[str, tuple[str, str]]]

    def __init__(
        self, scores: Mapping[str, S], rules: dict[str, Call], tested: int, ignored: int
    ) -> None:
        def merit(name: str) -> list[float]:
            return [
                -round(getattr(scores[name], measure), 9) for measure in list(self.MEASURES)[:2]
            ]

        super().__init__((name, scores[name]) for name in sorted(scores, key=merit))
        self.rules, self.tested, self.ignored = rules, tested, ignored

    @property
    def best(self) -> str:
        """The name of the first rule."""
        return next(iter(self))

    def to_frame(self) -> Any:
        """A pandas DataFrame indexed by rule."""
        columns = {name: [getattr(s, name) for s in self.values()] for name in self.MEASURES}
        return pd.DataFrame(columns, pd.Index(list(self), name="rule"))

    def _summary(self) -> Summary:
        header = ["rule", *(heading for heading, _ in self.MEASURES.values())]
        rows = [
            [name, *(format(getattr(score, key), form) for key, (_, form) in self.MEASURES.items())]
            for name, score in self.items()
        ]
        return Summary(
            f"Evaluation: {self.tested:,} labels hidden in turn", header, rows, self._notes()
        )

    def _notes(self) -> list[str]:
        users = [name for name in self if self.rules[name].get("features") is not None]
        notes = [f"Features: used by {', '.join(users)}"] if users else []
        if self.ignored:
            notes.append(f"Labels of unknown nodes left out: {self.ignored:,}")
        return notes


class Evaluation(Comparison[Score]):
    """A `Score` for each rule, by name, in order of balanced accuracy.

    Attributes:
        rules: By the same names, the keywords with which `classify` runs each.
        tested: How many labels were hidden.
        random_sample: False if the labelled nodes are plainly not a random sample of the nodes.
    """

    MEASURES: ClassVar = {
        "balanced": ("balanced", ".1%"),
        "accuracy": ("accuracy", ".1%"),
        "error": ("± error", ".1%"),
        "macro_f1": ("macro-F1", ".1%"),
        "expected_accuracy": ("expected", ".1%"),
        "unreached": ("unreached", ","),
        "seconds": ("seconds", ".3f"),
    }
    random_sample: bool = True

    def _notes(self) -> list[str]:
        notes = ["Expected: the accuracy on the unlabelled nodes, from their confidence"]
        if not self.random_sample:
            notes.append("The labels are not a random sample, so go by that and not by their own")
        return notes + super()._notes()
