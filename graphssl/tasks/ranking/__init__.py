"""Order the nodes by how like a few known ones they are.

task.py          `rank`
scoring.py       runs the rule, and adds up the signals
signals.py       what each node has in common with the positives: nearness, degree and features
weighing.py      how much each signal counts
significance.py  p-values against random positives
result.py        the `Ranking`
"""
