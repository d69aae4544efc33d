"""What the checks do with their arguments."""

import pytest

from graphssl import InputError, claims, testing


def test_claims_and_options_that_do_not_exist():
    with pytest.raises(InputError, match=r"cannot claim 'fast'.*'symmetric'"):
        testing.check_weighting(claims("fast")(lambda edges: edges.weight))
    with pytest.raises(InputError, match="no option 'sgima'"):
        testing.check_weighting("gaussian", sgima=1)
    with pytest.raises(InputError, match="no 'symetric' to skip"):
        testing.check_weighting("gaussian", skip=["symetric"])
    for misuse in len, ["symmetric"]:
        with pytest.raises(InputError, match="claims takes names"):
            claims(misuse)


def test_a_check_of_no_examples_is_refused():
    with pytest.raises(InputError, match="examples must be"):
        testing.check_weighting("gaussian", examples=0)


def test_skipping_the_order_of_the_nodes_skips_the_permutation_too():
    def favours_the_first_node(graph, seeds, solve):
        return solve(seeds.Y, shift=graph.degrees * ([5] + [1] * (len(graph) - 1)))

    testing.check_rule(favours_the_first_node, examples=10, skip=["node_order"])
    with pytest.raises(AssertionError, match="'node_order'"):
        testing.check_rule(favours_the_first_node, examples=10, skip=["permutation"])
