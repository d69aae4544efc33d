"""How a result was reached."""

from dataclasses import dataclass
from typing import Any

NO_SOLVER = "no solver"


@dataclass
class Report:
    """The rule, the solver and what they achieved.

    Attributes:
        options: The rule's options, defaults included, and what it chose itself.
        error_bound: On every entry of `scores` or, for a rule that goes on to logits, of its
            linear solve. None if the rule did not keep it.
        search: How the neighbours of points were found.
    """

    rule: str
    options: dict[str, Any]
    solver: str
    iterations: int
    error_bound: float | None
    converged: bool
    seconds: float = 0.0
    search: str | None = None

    def __str__(self) -> str:
        shown = {k: f"{v:.6g}" if type(v) is float else repr(v) for k, v in self.options.items()}
        options = ", ".join(f"{name}={value}" for name, value in shown.items() if value != "None")
        bound = "no error bound" if self.error_bound is None else f"error <= {self.error_bound:.1e}"
        state = "" if self.converged else ", not converged"
        solving = f" by {self.solver}: {self.iterations:,} steps, {bound}{state}"
        solving = "" if self.solver == NO_SOLVER else solving
        search = f"; neighbours: {self.search}" if self.search else ""
        return f"{self.rule}({options}){solving}, {self.seconds:.3f} s{search}"
