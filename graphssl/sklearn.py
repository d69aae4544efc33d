"""A scikit-learn estimator, which takes the place of `LabelSpreading`."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from graphssl._utils.arrays import Array
from graphssl._utils.errors import InputError
from graphssl._utils.extras import needs
from graphssl.construction.points.building import from_points
from graphssl.construction.weighting import is_auto
from graphssl.inference.prediction import Prediction
from graphssl.tasks.classification import classify

with needs("sklearn", "GraphClassifier"):
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data


class GraphClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """`from_points` and `classify`, where y is -1 for an unlabelled sample.

    Args:
        metric: "euclidean", "cosine", or "precomputed" for a square matrix of weights. Then
            `predict` takes each new sample's weights to the fitted ones.
        alpha: For the rules that have it. None leaves it to the rule.
        rule_options: Any others of the rule's.
        graph_options: Any others of `from_points`, or of the weighting.

    Attributes:
        transduction_: The class of each fitted sample, or -1 where no label reaches.
        result_: All that `classify` returned.

    >>> X, y = [[0.0], [0.1], [0.3], [5.0], [5.1], [5.3]], [0, -1, -1, -1, -1, 1]
    >>> GraphClassifier(k=2).fit(X, y).transduction_.tolist()
    [0, 0, 0, 1, 1, 1]
    """

    def __init__(
        self,
        *,
        k: int | None = 10,
        metric: str = "euclidean",
        weighting: str | Callable[..., Any] = "auto",
        rule: str | Callable[..., Any] = "auto",
        alpha: float | None = None,
        priors: Any = None,
        solver: Any = "auto",
        rule_options: dict[str, Any] | None = None,
        graph_options: dict[str, Any] | None = None,
    ) -> None:
        self.k, self.metric, self.weighting = k, metric, weighting
        self.rule, self.alpha, self.priors, self.solver = rule, alpha, priors, solver
        self.rule_options, self.graph_options = rule_options, graph_options

    def fit(self, X: Any, y: Any) -> Self:
        """Label every sample from those whose y is not -1."""
        X, y = validate_data(self, X, y, accept_sparse="csr")
        labelled = (y != -1) & (y != "-1") if y.dtype.kind in "OU" else y != -1
        check_classification_targets(y[labelled])
        self.classes_ = np.unique(y[labelled])
        if self.metric == "precomputed":
            if not is_auto(self.weighting) or self.graph_options:
                raise InputError("Precomputed weights take no weighting and no graph_options.")
            check_non_negative(X, "GraphClassifier")
            graph = csr_array(X)
        else:
            options = {"metric": self.metric, "weighting": self.weighting}
            others = self.graph_options or {}
            graph = from_points(X, None if "radius" in others else self.k, **options, **others)  # type: ignore[arg-type]
        options = ({} if self.alpha is None else {"alpha": self.alpha}) | (self.rule_options or {})  # type: ignore[assignment]
        given = np.ma.array(y, mask=~labelled)
        self.result_ = classify(
            graph,
            given,
            rule=self.rule,
            priors=self.priors,
            solver=self.solver,
            **options,  # type: ignore[arg-type]
        )
        self.transduction_ = self._named(self.result_.columns)
        self.n_iter_ = self.result_.report.iterations
        return self

    @property
    def label_distributions_(self) -> Array:
        """The probabilities of the fitted samples."""
        return self.result_.probabilities

    def predict_proba(self, X: Any) -> Array:
        """Each new sample's probabilities, in the order of `classes_`."""
        return self._prediction(X).probabilities

    def predict(self, X: Any) -> Array:
        """Each new sample's class, or -1, with a warning, if no label reaches its neighbours."""
        found = self._prediction(X)
        return self._named(np.where(found.columns < 0, -1, found.votes.argmax(axis=1)))

    def _prediction(self, X: Any) -> Prediction:
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", reset=False)
        if self.metric != "precomputed":
            return self.result_.predict(X)
        check_non_negative(X, "GraphClassifier")
        return self.result_.absorb(X)

    def _named(self, columns: Array) -> Array:
        if columns.min() >= 0:
            return np.asarray(self.classes_[columns])
        kind = self.classes_.dtype if self.classes_.dtype.kind in "if" else object
        return np.asarray(np.array([*self.classes_.tolist(), -1], kind)[columns])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags
