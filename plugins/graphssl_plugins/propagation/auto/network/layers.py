"""The trained maps: small ones for the classes and the task, and one for every pair."""

from typing import NamedTuple

from graphssl_plugins.propagation.auto.network.task import SIZES, State, Task, Tensor, Weights

CONTEXT = 16  # numbers that sum up a class, or the whole task


class Context(NamedTuple):
    overall: Tensor  # CONTEXT x 1
    classes: Tensor  # CONTEXT x c


def linear(weights: Weights, name: str, X: Tensor, width: int, gain: float = 1.0) -> Tensor:
    """A matrix times the columns of X, plus a bias."""
    return weights(name, width, len(X), gain) @ X + weights(f"{name}.bias", width, 1, 0.0)


def sum_up(weights: Weights, name: str, task: Task, overall: Tensor, described: Tensor) -> Context:
    """Each class from the channels x c that describe it, and then the task from its classes."""
    classes = linear(weights, f"{name}.class", described, CONTEXT)
    classes = task.relu(classes + weights(f"{name}.class.task", CONTEXT, CONTEXT, 0.5) @ overall)
    both = task.xp.concatenate([overall, classes.mean(axis=1, keepdims=True)])
    hidden = task.relu(linear(weights, f"{name}.task", both, CONTEXT))
    change = weights(f"{name}.task.change", CONTEXT, CONTEXT, 0.5) @ hidden
    return Context(overall + change, classes)


class PairLayer:
    """Two linear maps on each pair's channels, with a shortcut from those to its logit.

    The context sets the volume of each input channel and gives each class a bias. That is folded
    into the matrices once, so it costs nothing for each pair.

    Args:
        heed: 2 x inputs, to add to each channel's volume and to its shortcut.
    """

    def __init__(
        self,
        weights: Weights,
        name: str,
        task: Task,
        context: Context,
        inputs: int,
        heed: Tensor = 0.0,
    ) -> None:
        self._weights, self._name, self._task = weights, name, task
        size = SIZES[task.kind]
        knobs = linear(weights, f"{name}.knobs", context.overall, 2 * inputs, 0.1)
        volumes, shortcut = heed + knobs.reshape(2, inputs)
        self._first = weights(f"{name}.first", size.hidden, inputs) * (1 + task.xp.tanh(volumes))
        self._second = weights(f"{name}.second", 1 + size.memory, size.hidden, 0.3)
        self._shortcut = shortcut / 2

        biases = weights(f"{name}.bias.class", 1 + size.hidden, CONTEXT, 0.3) @ context.classes
        biases = biases + linear(weights, f"{name}.bias", context.overall, 1 + size.hidden, 0.3)
        self._offsets, self._biases = biases[0, :, None], biases[1:, :, None]

    def __call__(self, pairs: Tensor, nodes: Tensor) -> State:
        """The state, or in a round its change. The log-probabilities are not normalised yet."""
        _, c, t = pairs.shape
        flat = pairs.reshape(-1, c * t)
        of_nodes = self._weights(f"{self._name}.nodes", len(self._first), len(nodes), 0.5) @ nodes
        hidden = (self._first @ flat).reshape(-1, c, t) + of_nodes[:, None, :]
        hidden += self._biases
        hidden = self._task.relu(hidden).reshape(-1, c * t)
        output = (self._second @ hidden).reshape(-1, c, t)
        logits = output[0] + (self._shortcut @ flat).reshape(c, t) + self._offsets
        return State(logits, output[1:])
