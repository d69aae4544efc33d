"""Cross-validation that keeps the whole graph and hides only labels.

task.py         `evaluate`
rules.py        the rules to compare, and their names
score.py        how one rule fared on the hidden labels
expectation.py  what that says of the unlabelled nodes
table.py        the `Evaluation`
ranking.py      the same for `rank`
"""
