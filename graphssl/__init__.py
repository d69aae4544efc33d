"""Give it a graph, or points, and a few labels, and it labels the rest."""

lazy from . import (
    calculus as calculus,
    distributed as distributed,
    files as files,
    plot as plot,
    sklearn as sklearn,
    testing as testing,
    walks as walks,
)
lazy from ._utils.arrays import Array as Array, on_host as on_host, row_sums as row_sums
lazy from ._utils.errors import (
    FileWarning as FileWarning,
    InputError as InputError,
    LabelWarning as LabelWarning,
    OneClassWarning as OneClassWarning,
    PluginError as PluginError,
    PluginWarning as PluginWarning,
    SolverError as SolverError,
    UnreachedWarning as UnreachedWarning,
)
lazy from ._utils.jit import kernel as kernel
lazy from ._utils.options import check_between as check_between, check_count as check_count
lazy from ._utils.threads import in_parallel as in_parallel, serial_blas as serial_blas
lazy from .construction.edges import Edges as Edges
lazy from .construction.features.scaled import NodeFeatures as NodeFeatures
lazy from .construction.features.subspace import leading_directions as leading_directions
lazy from .construction.points.building import from_points as from_points
lazy from .construction.weighting import from_networkx as from_networkx
lazy from .graph.affinity import AffinityGraph as AffinityGraph
lazy from .graph.band import Band as Band
lazy from .graph.matrices import from_matrix as from_matrix
lazy from .graph.tables.building import from_edges as from_edges
lazy from .inference.explanation import Explanation as Explanation
lazy from .inference.prediction import Prediction as Prediction
lazy from .inference.report import Report as Report
lazy from .inference.result import Result as Result
lazy from .labels.priors import balanced as balanced
lazy from .labels.scores import Logits as Logits, Scores as Scores, softmax as softmax
lazy from .labels.seeds import Seeds as Seeds
lazy from .multilevel.hierarchy import Hierarchy as Hierarchy, coarsen as coarsen
lazy from .multilevel.settings import Multilevel as Multilevel
lazy from .plugin.declarations import (
    claims as claims,
    follows_edges as follows_edges,
    in_bands as in_bands,
    needs_memory as needs_memory,
    pushes_along_edges as pushes_along_edges,
    row_by_row as row_by_row,
)
lazy from .plugin.hookspecs import Register as Register, hookimpl as hookimpl
lazy from .plugin.registry import available as available, register as register
lazy from .plugin.split import Split as Split
lazy from .plugin.wrapper import Plugin as Plugin
lazy from .solvers.solve import PreparedSystem as PreparedSystem, Solve as Solve
lazy from .tasks.classification import classify as classify
lazy from .tasks.clustering import Clustering as Clustering, cluster as cluster
lazy from .tasks.evaluation.ranking import (
    RankEvaluation as RankEvaluation,
    evaluate_ranking as evaluate_ranking,
)
lazy from .tasks.evaluation.score import Score as Score
lazy from .tasks.evaluation.table import Evaluation as Evaluation
lazy from .tasks.evaluation.task import evaluate as evaluate
lazy from .tasks.ranking.result import Ranking as Ranking
lazy from .tasks.ranking.task import rank as rank
lazy from .tasks.regression import Regression as Regression, regress as regress
lazy from .tasks.suggestion.task import suggest as suggest
lazy from .tasks.tagging import Tagging as Tagging, tag as tag

# These need extras, so `import *` and `help` must not touch them.
_OPTIONAL = "distributed", "plot", "sklearn", "testing"
__all__ = [name for name in globals() if not name.startswith("_") and name not in _OPTIONAL]


def __dir__() -> list[str]:
    return __all__
