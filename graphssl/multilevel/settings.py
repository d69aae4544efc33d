"""The multilevel solver's options."""

from typing import Any

from graphssl._utils.options import check_count, check_flag
from graphssl.multilevel.scheme import Scheme
from graphssl.plugin.registry import NameOrFunction


class Multilevel:
    """A solver for `classify` that works through a hierarchy. It serves every symmetric rule.

    Args:
        exact: True uses the hierarchy to precondition conjugate gradients, and gives the exact
            solution's classes. False is Zhang and Wang's single pass: coarsen, solve at the top,
            and refine. That is approximate.
        sweeps: For the single pass, the smoothing sweeps after each refinement. The paper has 0.

    The other arguments are those of `coarsen`.
    """

    def __init__(
        self,
        levels: int | None = None,
        *,
        exact: bool = True,
        sweeps: int = 20,
        coarsening: NameOrFunction = "strong_influence",
        interpolation: NameOrFunction = "smoothed",
        coarse_weights: str = "galerkin",
        **options: Any,
    ) -> None:
        check_flag("exact", exact)
        check_count("sweeps", sweeps)
        self.exact, self.sweeps = bool(exact), sweeps
        self.scheme = Scheme(coarsening, interpolation, coarse_weights, levels, options)

    def __repr__(self) -> str:
        scheme = self.scheme
        options = "".join(
            f", {k}={v!r}" for k, v in (scheme.options[0] | scheme.options[1]).items()
        )
        return (
            f"Multilevel(levels={scheme.levels}, exact={self.exact}, sweeps={self.sweeps}, "
            f"coarsening={scheme.coarsening.name!r}, interpolation={scheme.interpolation.name!r}"
            f"{options})"
        )
