"""Every built-in plugin has all its properties."""

from hypothesis import settings

import graphssl
from graphssl.testing import as_tests

EXAMPLES = settings().max_examples * 3 // 4

for kind, plugins in graphssl.available().items():
    for name in plugins:
        globals()[f"test_{kind}_{name}"] = as_tests(kind, name, examples=EXAMPLES)
test_consistency_variants = as_tests("rule", "consistency", fit="labelled", examples=EXAMPLES)
test_a_kept_diagonal = as_tests("rule", "consistency", diagonal=1, skip=["scale_invariant"])
test_the_literal_reading = as_tests("coarsening", "strong_influence", reading="literal", delta=0.4)
