"""The public names. Each is imported when it is first used."""

from . import (
    calculus as calculus,
    distributed as distributed,
    files as files,
    plot as plot,
    sklearn as sklearn,
    testing as testing,
    walks as walks,
)
from ._utils.arrays import Array as Array, on_host as on_host, row_sums as row_sums
from ._utils.errors import (
    FileWarning as FileWarning,
    InputError as InputError,
    LabelWarning as LabelWarning,
    OneClassWarning as OneClassWarning,
    PluginError as PluginError,
    PluginWarning as PluginWarning,
    SolverError as SolverError,
    UnreachedWarning as UnreachedWarning,
)
from ._utils.jit import kernel as kernel
from ._utils.options import check_between as check_between, check_count as check_count
from ._utils.threads import in_parallel as in_parallel, serial_blas as serial_blas
from .construction.edges import Edges as Edges
from .construction.features.scaled import NodeFeatures as NodeFeatures
from .construction.features.subspace import leading_directions as leading_directions
from .construction.points.building import from_points as from_points
from .construction.weighting import from_networkx as from_networkx
from .graph.affinity import AffinityGraph as AffinityGraph
from .graph.matrices import from_matrix as from_matrix
from .graph.tables.building import from_edges as from_edges
from .inference.explanation import Explanation as Explanation
from .inference.prediction import Prediction as Prediction
from .inference.report import Report as Report
from .inference.result import Result as Result
from .labels.priors import balanced as balanced
from .labels.scores import Logits as Logits, Scores as Scores, softmax as softmax
from .labels.seeds import Seeds as Seeds
from .multilevel.hierarchy import Hierarchy as Hierarchy, coarsen as coarsen
from .multilevel.settings import Multilevel as Multilevel
from .plugin.declarations import (
    claims as claims,
    follows_edges as follows_edges,
    needs_memory as needs_memory,
    pushes_along_edges as pushes_along_edges,
    row_by_row as row_by_row,
)
from .plugin.hookspecs import Register as Register, hookimpl as hookimpl
from .plugin.registry import available as available, register as register
from .plugin.split import Split as Split
from .plugin.wrapper import Plugin as Plugin
from .solvers.solve import PreparedSystem as PreparedSystem, Solve as Solve
from .tasks.classification import classify as classify
from .tasks.clustering import Clustering as Clustering, cluster as cluster
from .tasks.evaluation.ranking import (
    RankEvaluation as RankEvaluation,
    evaluate_ranking as evaluate_ranking,
)
from .tasks.evaluation.score import Score as Score
from .tasks.evaluation.table import Evaluation as Evaluation
from .tasks.evaluation.task import evaluate as evaluate
from .tasks.ranking.result import Ranking as Ranking
from .tasks.ranking.task import rank as rank
from .tasks.regression import Regression as Regression, regress as regress
from .tasks.suggestion.task import suggest as suggest
from .tasks.tagging import Tagging as Tagging, tag as tag
