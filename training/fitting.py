"""Gradient descent on a pool of examples."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from graphssl import Array
from graphssl_plugins.propagation.auto.network.task import Tensor
from graphssl_plugins.propagation.auto.network.verdict import judge
from training.examples import Example
from training.loss import loss
from training.network import Parameters, Task

BATCH = 4  # examples in a step
RATE = 0.01
WARM_UP = 0.03  # of the steps, over which the rate rises. It then falls evenly to 0
DECAY = 0.02
STEEPEST = 3.0  # the longest gradient that one example may add, so that none rules a step


class Fit:
    """The weights, and all else that it takes to go on from the step that they have reached."""

    def __init__(self, pool: Sequence[Example], steps: int, seed: int) -> None:
        self.pool, self.steps, self.seed = pool, steps, seed
        self.step = 0
        self.parameters = Parameters(seed)
        self.loss(pool[0])  # the network makes its matrices as it runs
        self._matrices = list(self.parameters.matrices.values())
        wide = [matrix for matrix in self._matrices if min(matrix.shape) > 2]
        thin = [matrix for matrix in self._matrices if min(matrix.shape) <= 2]
        self._optimisers = [
            torch.optim.Muon(wide, RATE, DECAY, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(thin, RATE, betas=(0.9, 0.99), weight_decay=DECAY, fused=True),
        ]

    def loss(self, example: Example) -> Tensor:
        return loss(judge(self.parameters, Task(example)), example)

    def advance(self) -> float:
        """Take one step, and return its loss. Its examples depend on the seed and its number."""
        chosen = np.random.default_rng([self.seed, self.step]).integers(len(self.pool), size=BATCH)
        losses, total = [], 0
        for index in chosen:
            value = self.loss(self.pool[index])
            parts = torch.autograd.grad(value, self._matrices)
            gradient = torch.cat([part.ravel() for part in parts])
            total = total + gradient / max(float(gradient.norm()) / STEEPEST, 1)
            losses.append(float(value.detach()))
        if not torch.isfinite(total).all():
            raise FloatingPointError(f"A gradient is not finite, among the examples {chosen}.")
        parts = torch.split(total / BATCH, [matrix.numel() for matrix in self._matrices])
        for matrix, part in zip(self._matrices, parts, strict=True):
            matrix.grad = part.view_as(matrix)

        self.step += 1
        done = self.step / self.steps
        for optimiser in self._optimisers:
            optimiser.param_groups[0]["lr"] = RATE * min(done / WARM_UP, 1.01 - done)
            optimiser.step()
        return float(np.mean(losses))

    def arrays(self) -> dict[str, Array]:
        return {name: matrix.detach().numpy() for name, matrix in self.parameters.matrices.items()}

    def state(self) -> dict[str, Any]:
        matrices = [matrix.detach() for matrix in self._matrices]
        optimisers = [optimiser.state_dict() for optimiser in self._optimisers]
        return {"step": self.step, "matrices": matrices, "optimisers": optimisers}

    def restore(self, state: dict[str, Any]) -> None:
        self.step = state["step"]
        for matrix, saved in zip(self._matrices, state["matrices"], strict=True):
            matrix.detach().copy_(saved)
        for optimiser, saved in zip(self._optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)
