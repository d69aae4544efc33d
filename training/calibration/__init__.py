"""Fit the confidence again, alone and on many tasks at a time, once the rest is trained.

Whether an answer is trusted too much shows only over hundreds of tasks, and a step of the whole
network sees four.

answers.py  what the trained network makes of each task
nodes.py    each node's sharpness and trust
tasks.py    the level of each task as a whole
"""

from collections.abc import Sequence

import numpy as np

from training.calibration import nodes, tasks
from training.calibration.answers import answer
from training.examples import Example
from training.network import Parameters

TASKS = 4000  # that it is fitted to
STEPS = 2000


def calibrate(
    parameters: Parameters, pool: Sequence[Example], seed: int, steps: int = STEPS
) -> None:
    rng = np.random.default_rng(seed)
    answers = [found for example in pool[:TASKS] if (found := answer(parameters, example))]
    nodes.fit(rng, parameters, answers, steps)
    tasks.fit(rng, parameters, answers, steps)
