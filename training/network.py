"""What the rule's network needs to run under PyTorch: weights to learn, and a task of tensors."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from graphssl import Array
from graphssl_plugins.propagation.auto.network.task import Outcome, Summary, Tensor, Tile
from training.examples import Example

Map = Callable[[Array], Array]


class Parameters:
    """The network's `Weights`. Each matrix is made when the network first asks for it."""

    def __init__(self, seed: int) -> None:
        self.matrices: dict[str, Tensor] = {}
        self._generator = torch.Generator().manual_seed(seed)

    def __call__(self, name: str, rows: int, columns: int, gain: float = 1.0) -> Tensor:
        if name not in self.matrices:
            random = torch.randn(rows, columns, generator=self._generator)
            self.matrices[name] = (random * gain / columns**0.5).requires_grad_()
        return self.matrices[name]


class _Linear(torch.autograd.Function):  # type: ignore[misc]
    """A linear map that NumPy code computes. Its gradient is its transpose."""

    @staticmethod
    def forward(context: Any, block: Tensor, apply: Map, transposed: Map) -> Tensor:
        context.transposed = transposed
        return torch.from_numpy(apply(block.detach().contiguous().numpy()))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return torch.from_numpy(context.transposed(gradient.contiguous().numpy())), None, None


def _tensor(array: Array) -> Tensor:
    tensor = torch.from_numpy(array)
    return tensor.float() if tensor.is_floating_point() else tensor


class Task:
    """An example, as the network's `Task`."""

    xp = torch

    def __init__(self, example: Example) -> None:
        self._example, self.kind = example, example.kind
        self.summary = Summary(*map(_tensor, example.summary))
        self.tile = Tile(example.tile.rows, *map(_tensor, example.tile[1:]))
        self._state = _tensor(example.inputs)
        degrees = example.graph.degrees
        self._degrees = np.maximum(degrees / degrees.max(), 1e-15).astype(np.float32)[:, None]

    def relu(self, X: Tensor) -> Tensor:
        return X.relu_()

    def total(self, value: Tensor) -> Tensor:
        return value

    def sum_of_runs(self, of_run: Callable[[slice], Tensor]) -> Tensor:
        return of_run(slice(None))

    def sweep(self, step: Callable[[Tile, Any], Outcome]) -> tuple[Tensor, list[Tensor]]:
        outcome = step(self.tile, self._state)
        self._state = outcome.state
        return outcome.block.T, [outcome.summary]

    def average(self, block: Tensor, hops: int = 1, overwrite: Tensor | None = None) -> Tensor:
        # These must not refer to the task, which would then be kept alive by its own tensors.
        graph, degrees = self._example.graph, self._degrees

        def average(rows: Array) -> Array:
            for _ in range(hops):
                rows = graph.average(rows)
            return rows

        def transposed(gradient: Array) -> Array:
            return np.asarray(degrees * average(gradient / degrees))  # Pᵀ = D P D⁻¹

        return _Linear.apply(block, average, transposed)

    def refit(self, excess: Tensor) -> list[Tensor]:
        return [_Linear.apply(excess, refit, refit) for refit in self._example.refits]
