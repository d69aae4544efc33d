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
from .arrays import Array as Array, on_host as on_host, row_sums as row_sums
from .classification import classify as classify
from .clustering import Clustering as Clustering, cluster as cluster
from .edges import Edges as Edges
from .errors import (
    FileWarning as FileWarning,
    InputError as InputError,
    PluginError as PluginError,
    PluginWarning as PluginWarning,
    SolverError as SolverError,
    UnreachedWarning as UnreachedWarning,
)
from .evaluation import Evaluation as Evaluation, evaluate as evaluate
from .features.scaled import NodeFeatures as NodeFeatures
from .features.subspace import leading_directions as leading_directions
from .graph import AffinityGraph as AffinityGraph
from .hookspecs import Register as Register, hookimpl as hookimpl
from .jit import kernel as kernel
from .matrices import from_matrix as from_matrix
from .multilevel.hierarchy import Hierarchy as Hierarchy, coarsen as coarsen
from .multilevel.settings import Multilevel as Multilevel
from .options import check_between as check_between, check_count as check_count
from .plugin import (
    Plugin as Plugin,
    claims as claims,
    follows_edges as follows_edges,
)
from .points.building import from_points as from_points
from .prediction import Prediction as Prediction
from .priors import balanced as balanced
from .registry import available as available, register as register
from .regression import Regression as Regression, regress as regress
from .report import Report as Report
from .result import Result as Result
from .scores import Logits as Logits, Scores as Scores, softmax as softmax
from .seeds import Seeds as Seeds
from .solvers.solve import Solve as Solve
from .split import Split as Split
from .suggestion import suggest as suggest
from .tagging import Tagging as Tagging, tag as tag
from .threads import in_parallel as in_parallel, serial_blas as serial_blas
from .weighting import from_networkx as from_networkx
