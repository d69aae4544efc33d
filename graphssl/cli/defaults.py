"""The library's defaults, read from its signatures so that the command cannot disagree with it."""

import ast
import sys
from contextlib import suppress
from functools import cache
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple
lazy import inspect  # which --help can do without

ROOT = Path(__file__).parents[2]


class Signature(NamedTuple):
    """The parameters of one of the library's functions, methods or classes."""

    module: str
    name: str

    def default(self, parameter: str) -> Any:
        # Importing the module would load NumPy and SciPy, and keep --help waiting several times
        # as long. So until something else has imported it, a literal is read from its source.
        if self.module not in sys.modules:
            with suppress(OSError, KeyError, ValueError):
                written = _written_defaults(self.module)[self.name.rpartition(".")[2]]
                return ast.literal_eval(written[parameter])
        return self.parameters()[parameter].default

    def parameters(self) -> dict[str, Any]:
        """Those that have a default, each as an `inspect.Parameter`."""
        function = attrgetter(self.name)(import_module(self.module))
        parameters = inspect.signature(function).parameters.values()
        return {p.name: p for p in parameters if p.default is not p.empty}


@cache
def _written_defaults(module: str) -> dict[str, dict[str, ast.expr]]:
    """For each function in a module's source, the expression of each parameter's default."""
    source = ROOT.joinpath(*module.split(".")).with_suffix(".py").read_bytes()
    functions = {}
    for statement in ast.walk(ast.parse(source)):
        if isinstance(statement, ast.FunctionDef):
            written = statement.args
            # The positional parameters that have defaults are the last ones.
            positional = zip(reversed(written.args), reversed(written.defaults), strict=False)
            keywords = zip(written.kwonlyargs, written.kw_defaults, strict=True)
            pairs = [*positional, *keywords]
            functions[statement.name] = {p.arg: value for p, value in pairs if value is not None}
    return functions


CLASSIFY = Signature("graphssl.tasks.classification", "classify")
CLUSTER = Signature("graphssl.tasks.clustering", "cluster")
EVALUATE = Signature("graphssl.tasks.evaluation.task", "evaluate")
EXPLAIN = Signature("graphssl.inference.result", "Result.explain")
FROM_POINTS = Signature("graphssl.construction.points.building", "from_points")
MULTILEVEL = Signature("graphssl.multilevel.settings", "Multilevel")
P_VALUES = Signature("graphssl.tasks.ranking.result", "Ranking.p_values")
RANK = Signature("graphssl.tasks.ranking.task", "rank")
READ_GRAPH = Signature("graphssl.files.graphs", "read_graph")
