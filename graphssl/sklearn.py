"""A scikit-learn estimator, which takes the place of `LabelSpreading`."""

from collections.abc import Callable, Hashable
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from graphssl._utils.arrays import Array
from graphssl._utils.errors import InputError
from graphssl._utils.extras import needs
from graphssl._utils.scalars import check_eager, is_table, python_values
from graphssl.construction.features.tables import is_indexed
from graphssl.construction.points.building import from_points
from graphssl.construction.points.precomputed import DistanceGraph
from graphssl.construction.weighting import is_auto
from graphssl.inference.prediction import Prediction
from graphssl.labels.reading import one_class_allowed
from graphssl.labels.values import markers_of, missing, spellings
from graphssl.tasks.classification import classify

with needs("sklearn", "GraphClassifier"):
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import (
        assert_all_finite,
        check_consistent_length,
        check_is_fitted,
        check_non_negative,
        column_or_1d,
        validate_data,
    )

PAIRWISE = "precomputed", "affinity"


class GraphClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """`from_points` and `classify`, where y is -1, None, NaN or blank for an unlabelled sample.

    Args:
        metric: "euclidean" or "cosine"; "precomputed" for a square matrix of distances; or
            "affinity" for one of weights. With a matrix, `predict` takes each new sample's
            distances or weights to the fitted ones.
        alpha: For the rules that have it. None leaves it to the rule.
        unlabeled: The value that marks an unlabelled sample, in place of -1.
        rule_options: Any others of the rule's.
        graph_options: Any others of `from_points`, or of the weighting.

    Attributes:
        transduction_: The class of each fitted sample, or `unlabeled` where no label reaches.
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
        unlabeled: Hashable = -1,
        rule_options: dict[str, Any] | None = None,
        graph_options: dict[str, Any] | None = None,
    ) -> None:
        self.k, self.metric, self.weighting = k, metric, weighting
        self.rule, self.alpha, self.priors, self.solver = rule, alpha, priors, solver
        self.unlabeled = unlabeled
        self.rule_options, self.graph_options = rule_options, graph_options

    def fit(self, X: Any, y: Any) -> Self:
        """Label every sample from those that have a label."""
        X = self._checked(X, reset=True)
        y, labelled = self._targets(X, y)
        given = np.array(y[labelled].tolist())
        assert_all_finite(given, input_name="y")
        check_classification_targets(given)
        options: dict[str, Any] = {} if self.alpha is None else {"alpha": self.alpha}
        with one_class_allowed():
            self.result_ = classify(
                self._graph(X),
                np.ma.array(y, mask=~labelled),
                rule=self.rule,
                priors=self.priors,
                solver=self.solver,
                unlabeled=None,
                **options | (self.rule_options or {}),
            )
        self.classes_ = _array_of(self.result_.classes, y.dtype)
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
        """Each new sample's class, or `unlabeled`, with a warning, if no label reaches it."""
        found = self._prediction(X)
        return self._named(np.where(found.columns < 0, -1, found.votes.argmax(axis=1)))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy on the samples that have a label."""
        y, labelled = self._targets(X, y)
        check_consistent_length(y, sample_weight)
        right = self.predict(X)[labelled].astype(object) == y[labelled].astype(object)
        weights = None if sample_weight is None else np.asarray(sample_weight)[labelled]
        return float(np.average(right, weights=weights))

    def _checked(self, X: Any, reset: bool) -> Any:
        check_eager(X)
        if self.metric in PAIRWISE:
            X = validate_data(self, X, accept_sparse="csr", reset=reset)
            check_non_negative(X, "GraphClassifier")
            return X
        if not is_table(X):  # `from_points` names the row and the column of a NaN
            return validate_data(self, X, accept_sparse="csr", ensure_all_finite=False, reset=reset)
        validate_data(self, X, skip_check_array=True, reset=reset)
        return X.reset_index(drop=True) if is_indexed(X) else X  # samples go by position

    def _targets(self, X: Any, y: Any) -> tuple[Array, Array]:
        """y as an array, and a mask of the samples that have a label."""
        if y is None:
            raise InputError("GraphClassifier requires y to be passed, but the target y is None.")
        if not isinstance(y, np.ndarray):
            # Left to itself, NumPy would turn None among texts into a text too.
            listed = hasattr(y, "__iter__") and not is_table(y)
            y = np.array(python_values(y), object) if listed else np.asarray(y)
        masked = np.ma.getmaskarray(y).ravel()
        y = column_or_1d(np.ma.getdata(y), warn=True)
        check_consistent_length(X, y)
        markers = markers_of(self.unlabeled, y) | spellings(self.unlabeled)
        values = y.tolist()
        is_label = {value: not missing(value, markers) for value in set(values)}
        labelled = np.array([is_label[value] for value in values], bool) & ~masked
        if not labelled.any():
            raise InputError("No sample has a label. Give at least one.")
        return y, labelled

    def _graph(self, X: Any) -> Any:
        options = self.graph_options or {}
        if self.metric == "affinity":
            if not is_auto(self.weighting) or options:
                raise InputError("Given weights take no weighting and no graph_options.")
            return csr_array(X)
        if self.metric == "precomputed":
            self._distances = DistanceGraph(X, self.k, self.weighting, options)
            return self._distances.graph
        k = None if "radius" in options else self.k
        return from_points(X, k, metric=self.metric, weighting=self.weighting, **options)

    def _prediction(self, X: Any) -> Prediction:
        check_is_fitted(self)
        X = self._checked(X, reset=False)
        if self.metric == "affinity":
            return self.result_.absorb(X)
        if self.metric == "precomputed":
            return self.result_.absorb(self._distances.weights_of(X))
        return self.result_.predict(X)

    def _named(self, columns: Array) -> Array:
        if columns.min() >= 0:
            return np.asarray(self.classes_[columns])
        # The marker goes last, so that the column -1 names it.
        return np.asarray(_array_of([*self.classes_.tolist(), self.unlabeled])[columns])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric in PAIRWISE
        return tags


def _array_of(classes: list[Any], dtype: Any = object) -> Array:
    """In the type of y or, if y held objects, as numbers if they all are numbers."""
    if dtype != np.dtype(object):
        return np.array(classes, dtype)
    inferred = np.array(classes)
    return inferred if inferred.dtype.kind in "biuf" else np.array(classes, object)
