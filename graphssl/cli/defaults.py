"""The library's defaults, read from its signatures so that the command cannot disagree with it."""

import ast
import sys
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).parents[2]


class Signature(NamedTuple):
    """The parameters of one of the library's functions or classes."""

    module: str
    name: str

    def default(self, parameter: str) -> Any:
        # Importing the module would load NumPy and SciPy, and keep --help waiting several times
        # as long. So until something else has imported it, a literal is read from its source.
        if self.module not in sys.modules:
            with suppress(OSError, KeyError, ValueError):
                return ast.literal_eval(_written_defaults(self.module)[self.name][parameter])
        return self.parameters()[parameter].default

    def parameters(self) -> dict[str, Any]:
        """Those that have a default, each as an `inspect.Parameter`."""
        import inspect  # which --help can do without

        function = getattr(import_module(self.module), self.name)
        parameters = inspect.signature(function).parameters.values()
        return {p.name: p for p in parameters if p.default is not p.empty}


@cache
def _written_defaults(module: str) -> dict[str, dict[str, ast.expr]]:
    """For each function in a module's source, the expression of each parameter's default."""
    source = ROOT.joinpath(*module.split(".")).with_suffix(".py").read_bytes()
    functions = {}
    for statement in ast.parse(source).body:
        if isinstance(statement, ast.FunctionDef):
            written = statement.args
            # The positional parameters that have defaults are the last ones.
            positional = zip(reversed(written.args), reversed(written.defaults), strict=False)
            keywords = zip(written.kwonlyargs, written.kw_defaults, strict=True)
            pairs = [*positional, *keywords]
            functions[statement.name] = {p.arg: value for p, value in pairs if value is not None}
    return functions


CLASSIFY = Signature("graphssl.tasks.classification", "classify")
CLASSIFY_ON_DASK = Signature("graphssl.distributed.classification", "classify")
CLUSTER = Signature("graphssl.tasks.clustering", "cluster")
EVALUATE = Signature("graphssl.tasks.evaluation.task", "evaluate")
FROM_POINTS = Signature("graphssl.construction.points.building", "from_points")
MULTILEVEL = Signature("graphssl.multilevel.settings", "Multilevel")
READ_GRAPH = Signature("graphssl.files.graphs", "read_graph")
