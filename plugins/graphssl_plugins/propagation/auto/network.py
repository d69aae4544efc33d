"""The network, in array operations that NumPy, CuPy and PyTorch share.

It keeps a few numbers for each (node, class) pair, and every pair goes through the same weights.
Pairs meet only in sums over classes, over neighbours and over the whole graph. So any number of
classes works, and neither their order nor that of the nodes can matter.

Arrays of pairs are laid out as (channel, class, node), so that a layer is one matrix product.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol, TypeAlias

Tensor: TypeAlias = Any  # an array of any of the three libraries

CONTEXT = 16  # numbers that sum up a class, or the whole task
IMPOSSIBLE = 1e4  # taken from the logit of a class that a node cannot have
LOWEST = -60.0  # log-probability, whose exponential float32 still holds
FAINT = 1e-3  # beliefs that vary by less than the root of this are not magnified


class Size(NamedTuple):
    memory: int  # channels that a pair keeps between rounds, beside its log-probability
    hidden: int
    rounds: int
    wide_hops: int  # how far beliefs also spread in a round, beyond the first two hops


# Without features the network is most of the time and the memory, so there it is smaller.
SIZES = {
    "edges": Size(memory=5, hidden=16, rounds=2, wide_hops=0),
    "features": Size(memory=7, hidden=32, rounds=4, wide_hops=6),
}


class Weights(Protocol):
    def __call__(self, name: str, rows: int, columns: int, gain: float = 1.0) -> Tensor:
        """A matrix. Before training, its entries are random with variance gain² / columns."""


class Tile(NamedTuple):
    """What does not change between rounds, for t of the nodes."""

    rows: slice
    nodes: Tensor  # channels x t, which describe each node
    labels: Tensor  # c x t: the given labels times their weights, and 0 elsewhere
    possible: Tensor  # c x t or c x 1: 1 for the classes that a node may take
    witnesses: Tensor  # t: grows with the number of neighbours
    returns: Tensor  # t: the chance that a walk is back after two steps


class State(NamedTuple):
    log_probabilities: Tensor  # c x t
    memory: Tensor  # channels x c x t


class Outcome(NamedTuple):
    """Of one step on one tile."""

    state: State
    block: Tensor  # c x t, which the sweep gathers into an n x c block
    summary: Tensor


class Task(Protocol):
    """The inputs, and the operations that need the whole graph."""

    kind: str
    xp: Any  # numpy, cupy or torch
    overall: Tensor  # channels x 1, which describe the task
    classes: Tensor  # channels x c, which describe each class
    checks: Tensor  # measures x inputs: how well each input foretells the given labels
    given: Tensor  # the m labelled rows
    averaging: Tensor  # c x m: takes the weighted mean over each class's labels

    def relu(self, X: Tensor) -> Tensor:
        """`maximum(X, 0)`, which may overwrite X."""

    def sweep(self, step: Callable[[Tile, Any], Outcome]) -> tuple[Tensor, list[Tensor]]:
        """Run a step on each tile and its state, or the first time its inputs.

        It returns the block, and the summary of each tile.
        """

    def average(self, block: Tensor, spare: Tensor | None = None) -> Tensor:
        """The mean of each node's neighbours' rows. The block `spare` may be overwritten."""

    def spread(self, block: Tensor, hops: int) -> Tensor:
        """`average`, so many times over."""

    def refit(self, excess: Tensor) -> list[Tensor]:
        """What the features foretell of an n x c block, each node from the others' rows alone."""


class Verdict(NamedTuple):
    logits: Tensor  # n x c log-probabilities, whose order weighs accuracy against rare classes
    sharpness: Tensor  # n: the factor on them under which the best is the chance of being right
    familiarity: Tensor  # n: the log-odds that a node's class is among those with labels


def judge(weights: Weights, task: Task) -> Verdict:
    """Weigh the inputs, pass beliefs around for a few rounds, and say how sure the result is."""
    context = _first_context(weights, task)
    trust = _reliability(weights, task, context)
    layer = _Layer(weights, "inputs", task, context, trust.shape[1], trust)

    def start(tile: Tile, inputs: Tensor) -> Outcome:
        return _believe(task, tile, layer(inputs, tile.nodes))

    block, summaries = task.sweep(start)
    rounds = SIZES[task.kind].rounds
    for number in range(1, rounds + 1):
        votes = _Round(weights, f"round{number}", task, context, block, sum(summaries))
        context = votes.context
        block, summaries = task.sweep(votes.revise if number < rounds else votes.conclude)
        del votes  # before the next round takes as much memory again
    sharpness, familiarity = task.xp.concatenate(summaries, axis=1)
    return Verdict(block, task.xp.exp(2.5 * task.xp.tanh(sharpness / 2.5)), familiarity)


class _Context(NamedTuple):
    overall: Tensor  # CONTEXT x 1
    classes: Tensor  # CONTEXT x c


def _linear(weights: Weights, name: str, X: Tensor, width: int, gain: float = 1.0) -> Tensor:
    """A matrix times the columns of X, plus a bias."""
    return weights(name, width, len(X), gain) @ X + weights(f"{name}.bias", width, 1, 0.0)


def _first_context(weights: Weights, task: Task) -> _Context:
    described = task.xp.concatenate([task.overall, task.checks.reshape(-1, 1) / 4])
    overall = _linear(weights, "task", described, CONTEXT)
    return _next_context(weights, "inputs", task, overall, task.classes)


def _next_context(
    weights: Weights, name: str, task: Task, overall: Tensor, described: Tensor
) -> _Context:
    """Sum up each class from the channels x c that describe it, and the task from its classes."""
    xp = task.xp
    classes = _linear(weights, f"{name}.class", described, CONTEXT)
    classes = task.relu(classes + weights(f"{name}.class.task", CONTEXT, CONTEXT, 0.5) @ overall)
    usual = classes.mean(axis=1, keepdims=True)
    hidden = task.relu(_linear(weights, f"{name}.task", xp.concatenate([overall, usual]), CONTEXT))
    overall = overall + weights(f"{name}.task.change", CONTEXT, CONTEXT, 0.5) @ hidden
    return _Context(overall, classes)


def _reliability(weights: Weights, task: Task, context: _Context) -> Tensor:
    """2 x inputs: how far to trust each input, judged by one small network for all of them."""
    checks = task.checks
    behind_best = checks - task.xp.amax(checks, axis=1, keepdims=True)
    hidden = _linear(weights, "check", task.xp.concatenate([checks, behind_best]), CONTEXT)
    hidden = hidden + weights("check.input", CONTEXT, checks.shape[1])
    hidden = hidden + weights("check.task", CONTEXT, CONTEXT, 0.5) @ context.overall
    return weights("check.trust", 2, CONTEXT, 0.1) @ task.relu(hidden)


class _Layer:
    """Two linear maps on each pair's channels, with a shortcut from those to its logit.

    The context sets the volume of each input channel and gives each class a bias. That is folded
    into the matrices once, so it costs nothing for each pair.
    """

    def __init__(
        self,
        weights: Weights,
        name: str,
        task: Task,
        context: _Context,
        inputs: int,
        trust: Tensor = 0.0,
    ) -> None:
        self.weights, self.name, self.task = weights, name, task
        size = SIZES[task.kind]
        knobs = _linear(weights, f"{name}.knobs", context.overall, 2 * inputs, 0.1)
        volumes, shortcut = trust + knobs.reshape(2, inputs)
        self.first = weights(f"{name}.first", size.hidden, inputs) * (1 + task.xp.tanh(volumes))
        self.second = weights(f"{name}.second", 1 + size.memory, size.hidden, 0.3)
        self.shortcut = shortcut / 2

        biases = weights(f"{name}.bias.class", size.hidden + 1, CONTEXT, 0.3) @ context.classes
        biases = biases + _linear(weights, f"{name}.bias", context.overall, size.hidden + 1, 0.3)
        self.offsets, self.biases = biases[0, :, None], biases[1:, :, None]

    def __call__(self, pairs: Tensor, nodes: Tensor) -> State:
        """The state, or in a round its change. The log-probabilities are not normalised yet."""
        _, c, t = pairs.shape
        flat = pairs.reshape(-1, c * t)
        of_nodes = self.weights(f"{self.name}.nodes", len(self.first), len(nodes), 0.5) @ nodes
        hidden = (self.first @ flat).reshape(-1, c, t) + of_nodes[:, None, :]
        hidden += self.biases
        output = (self.second @ self.task.relu(hidden).reshape(-1, c * t)).reshape(-1, c, t)
        return State(output[0] + (self.shortcut @ flat).reshape(c, t) + self.offsets, output[1:])


def _normalised(xp: Any, tile: Tile, logits: Tensor) -> Tensor:
    logits = logits + (tile.possible - 1) * IMPOSSIBLE
    logits = (logits - xp.amax(logits, axis=0)).clip(LOWEST, 0)
    return logits - xp.log(xp.exp(logits).sum(axis=0))


def _with_labels(tile: Tile, probabilities: Tensor) -> Tensor:
    """What a node tells the others: its label as far as that is sure, and otherwise its guess."""
    return probabilities * (1 - tile.labels.sum(axis=0)) + tile.labels


def _believe(task: Task, tile: Tile, state: State) -> Outcome:
    """The beliefs to pass on, and the sums over the nodes that describe each class."""
    xp = task.xp
    log_probabilities = _normalised(xp, tile, state.log_probabilities)
    q = xp.exp(log_probabilities.clip(LOWEST / 4, 0)) * tile.possible
    beliefs = _with_labels(tile, q)
    winners = q * q
    winners = winners * winners  # nearly each node's best class, but with no tie to break
    winners = winners / (winners.sum(axis=0) + 1e-20)
    confidence = winners * q
    weights = tile.labels.sum(axis=0)
    sums = [
        beliefs.sum(axis=1),
        winners.sum(axis=1),
        confidence.sum(axis=1),
        beliefs @ tile.returns,
        # The rest are over the labelled nodes, whose guesses can be marked.
        tile.labels.sum(axis=1),
        winners @ weights,
        confidence @ weights,
        (winners * tile.labels).sum(axis=1),
    ]
    return Outcome(State(log_probabilities, state.memory), beliefs, xp.stack(sums))


class _Round:
    """Each node hears the others' beliefs, and revises its own."""

    def __init__(
        self,
        weights: Weights,
        name: str,
        task: Task,
        context: _Context,
        beliefs: Tensor,
        sums: Tensor,
    ) -> None:
        self.weights, self.name, self.task = weights, name, task
        xp = task.xp
        sizes = sums[0] + 1e-3
        count = sizes.sum()
        shares = sizes / count
        self.shares = shares[:, None]

        from_features = task.refit(beliefs - shares) if task.kind == "features" else []
        near = task.average(beliefs)
        joint = beliefs.T @ near
        self.heard = [near, task.average(near, spare=beliefs), *from_features]
        if hops := SIZES[task.kind].wide_hops:
            self.heard.append(task.spread(self.heard[1], hops))

        # What is heard is measured from what a usual node hears, in units of how much that varies.
        everyone = xp.ones_like(self.heard[0][:, 0])
        means = xp.stack([everyone @ block for block in self.heard]) / count
        squares = xp.stack([xp.einsum("ij,ij->j", block, block) for block in self.heard]) / count
        variances = (squares - means**2).clip(0) + FAINT * shares
        units = (variances * variances.mean(axis=1, keepdims=True)) ** -0.25

        # Row a of a table is what the nodes of class a hear. It shows which classes mix.
        by_labels = xp.stack([task.averaging @ block[task.given] for block in self.heard])
        by_labels = (by_labels - means[:, None, :]) * units[:, None, :]
        by_beliefs = (joint / sizes[:, None] - means[0]) * units[0]
        self.tables = xp.concatenate([_mixing(by_labels[0]), _mixing(by_beliefs)])

        of_classes = [
            *_of_classes(xp, sums),
            xp.log((means[0] + 1e-3 * shares) / shares),
            xp.asinh(xp.diagonal(by_beliefs)),
        ]
        described = [
            xp.stack(of_classes),
            xp.log(variances / shares) / 3 + 1,
            xp.asinh(xp.diagonal(by_labels, 0, 1, 2)),
            context.classes,
        ]
        self.marks = _marks(xp, sums)
        overall = context.overall + weights(f"{name}.marks", CONTEXT, len(self.marks)) @ self.marks
        self.context = _next_context(weights, name, task, overall, xp.concatenate(described))

        ways = len(self.heard)
        volumes = _linear(weights, f"{name}.volumes", self.context.classes, ways, 0.1)
        self.means = means[:, :, None]
        self.units = (units * xp.exp(xp.tanh(volumes)))[:, :, None]
        self.echoes = _linear(weights, f"{name}.echoes", self.context.overall, ways, 0.1)
        self.echoes = (self.echoes + 0.7)[:, :, None]
        self.layer = _Layer(weights, name, task, self.context, SIZES[task.kind].memory + ways + 6)

    def revise(self, tile: Tile, state: State) -> Outcome:
        return _believe(self.task, tile, self._revised(tile, state)[0])

    def conclude(self, tile: Tile, state: State) -> Outcome:
        """The last log-probabilities, and for each node how far to trust them."""
        xp, weights = self.task.xp, self.weights
        state, nodes = self._revised(tile, state)
        log_probabilities = _normalised(xp, tile, state.log_probabilities)
        q = xp.exp(log_probabilities)
        best = xp.amax(q, axis=0, keepdims=True)
        described = [nodes, (state.memory * q).sum(axis=1), 2 * best, xp.log(1.001 - best) / 2]
        described.append(weights("head.class", 2, CONTEXT) @ self.context.classes @ q)
        hidden = _linear(weights, "head", xp.concatenate(described), CONTEXT)
        overall = xp.concatenate([self.context.overall, self.marks])
        hidden = hidden + weights("head.task", CONTEXT, len(overall)) @ overall
        heads = _linear(weights, "head.out", self.task.relu(hidden), 2, 0.1)
        heads = heads + weights("head.out.task", 2, len(overall), 0.1) @ overall
        return Outcome(state, log_probabilities, heads)

    def _revised(self, tile: Tile, state: State) -> tuple[State, Tensor]:
        xp = self.task.xp
        log_q = state.log_probabilities.clip(LOWEST / 4, 0)
        q = xp.exp(log_q)
        heard = xp.stack([block[tile.rows].T for block in self.heard])
        # Part of what a node hears is only its own belief, come back.
        echo = (_with_labels(tile, q) - self.shares) * tile.returns
        excess = (heard - self.means - self.echoes * echo) * self.units
        weighed = excess[0] * tile.witnesses
        channels = [
            (log_q / 3)[None],
            (2 * q)[None],
            (xp.log(heard[0] + 0.02 * self.shares + 1e-6) / 2)[None],
            weighed[None],
            excess,
            (self.tables @ weighed).reshape(2, *q.shape),
            state.memory,
        ]
        agreement = xp.asinh((excess * q).sum(axis=1))
        nodes = xp.concatenate([tile.nodes, agreement, 2 * (q * q).sum(axis=0, keepdims=True)])
        change = self.layer(xp.concatenate(channels), nodes)
        return State(log_q + change.log_probabilities, state.memory + change.memory), nodes


def _of_classes(xp: Any, sums: Tensor) -> list[Tensor]:
    """Each class's size, and how it fares among the labelled nodes. `_believe` took the sums."""
    sizes, won, confidence, returning, labelled, called, claimed, hits = sums + 1e-3
    shares, label_shares = sizes / sizes.sum(), labelled / labelled.sum()
    return [
        xp.log(shares * len(shares)).clip(-6, 6),
        xp.log(shares / label_shares).clip(-6, 6) / 2,
        xp.log((won + 0.5) / (label_shares * won.sum() + 0.5)).clip(-6, 6) / 2,
        2 * confidence / (won + 0.5),
        4 * returning / sizes,
        2 * hits / (labelled + 0.5),
        2 * hits / (called + 0.5),
        4 * (hits - claimed) / (called + 2),
        xp.log((called + 0.5) / (labelled + 0.5)).clip(-6, 6),
    ]


def _marks(xp: Any, sums: Tensor) -> Tensor:
    """How sure the guesses are, and how often those at the labelled nodes are right."""
    _, won, confidence, _, labelled, _, claimed, hits = sums.sum(axis=1) + 1e-3
    sure = confidence / won
    # Few labels prove little, so the hits start from twenty that are as right as they are sure.
    right = (hits + 20 * sure) / (labelled + 20)
    log_odds = [xp.log((share + 0.01) / (1.01 - share)) / 2 for share in (sure, right)]
    return xp.stack([*log_odds, 5 * (hits - claimed) / (labelled + 20)])[:, None]


def _mixing(table: Tensor) -> Tensor:
    """With rows no longer than 1, so that many classes are no louder than few."""
    return table / (1 + (table * table).sum(axis=1, keepdims=True)) ** 0.5
