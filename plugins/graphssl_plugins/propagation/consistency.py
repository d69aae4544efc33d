from graphssl import (
    AffinityGraph,
    InputError,
    Scores,
    Seeds,
    Solve,
    check_between,
    claims,
    row_by_row,
)


@row_by_row
@claims("nonnegative", "scale_invariant", "class_symmetric")
def consistency(
    graph: AffinityGraph,
    seeds: Seeds,
    solve: Solve,
    *,
    alpha: float = 0.9,
    diagonal: float = 0,
    fit: str = "all",
) -> Scores:
    """(1 - alpha) (I - alpha S)⁻¹ Y: local and global consistency (Zhou and Schölkopf, 4.9).

    Section 5's variants: `diagonal` adds a self-loop of that weight to every node, and
    `fit="labelled"` has no fitting term on the unlabelled nodes.
    """
    if fit not in ("all", "labelled"):
        raise InputError(f"fit must be 'all' or 'labelled', not {fit!r}.")
    degrees, shift = graph.degrees, graph.walk_shift(alpha)
    if diagonal:  # a loop adds to the degree, and leaves L as it is
        check_between("diagonal", 1 if diagonal is True else diagonal, 0)
        degrees = graph.strengths + diagonal
        shift = (1 - alpha) / alpha * degrees
    root = degrees[:, None] ** 0.5
    U = solve(root * seeds.Y, shift=shift if fit == "all" else shift * seeds.labelled)
    return U * ((1 - alpha) / alpha * root)
