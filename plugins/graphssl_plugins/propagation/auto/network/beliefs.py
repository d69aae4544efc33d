"""From logits to beliefs, and what their sums over the nodes say of the classes and the task."""

from typing import Any, NamedTuple

from graphssl_plugins.propagation.auto.network.task import Outcome, State, Tensor, Tile

IMPOSSIBLE = 1e4  # taken from the logit of a class that a node cannot have
LOWEST = -60.0  # log-probability, whose exponential float32 still holds
LOWEST_BELIEF = -15.0  # the same between rounds, where its fourth power must be held


class Sums(NamedTuple):
    """Over the nodes, for each class. A node's guess is its best class."""

    beliefs: Tensor
    guesses: Tensor
    confidence: Tensor  # of those guesses
    returns: Tensor  # weighted by the beliefs
    # The rest are over the labelled nodes, whose guesses can be marked.
    labels: Tensor
    labelled_guesses: Tensor
    labelled_confidence: Tensor
    hits: Tensor


def normalised(xp: Any, tile: Tile, logits: Tensor) -> Tensor:
    """Log-probabilities over the classes that each node may take."""
    logits = logits + (tile.possible - 1) * IMPOSSIBLE
    logits = (logits - xp.amax(logits, axis=0)).clip(LOWEST, 0)
    return logits - xp.log(xp.exp(logits).sum(axis=0))


def with_labels(tile: Tile, probabilities: Tensor) -> Tensor:
    """What a node tells the others: its label as far as that is sure, and otherwise its guess."""
    return probabilities * (1 - tile.label_weights) + tile.labels


def believe(xp: Any, tile: Tile, state: State) -> Outcome:
    """The beliefs to pass on, and their `Sums` over the tile."""
    log_probabilities = normalised(xp, tile, state.log_probabilities).clip(LOWEST_BELIEF, 0)
    q = xp.exp(log_probabilities) * tile.possible
    beliefs = with_labels(tile, q)
    squares = q * q
    guesses = squares * squares  # nearly the best class, but with no tie to break
    guesses = guesses / (guesses.sum(axis=0) + 1e-20)
    confidence = guesses * q
    sums = Sums(
        beliefs=beliefs.sum(axis=1),
        guesses=guesses.sum(axis=1),
        confidence=confidence.sum(axis=1),
        returns=beliefs @ tile.returns,
        labels=tile.labels.sum(axis=1),
        labelled_guesses=guesses @ tile.label_weights,
        labelled_confidence=confidence @ tile.label_weights,
        hits=(guesses * tile.labels).sum(axis=1),
    )
    return Outcome(State(log_probabilities, state.memory), beliefs, xp.stack(list(sums)))


def of_classes(xp: Any, sums: Sums) -> list[Tensor]:
    """Each class's size, and how it fares among the labelled nodes."""

    def log_ratio(top: Tensor, bottom: Tensor) -> Tensor:
        return xp.log(top / bottom).clip(-6, 6)

    shares, label_shares = sums.beliefs / sums.beliefs.sum(), sums.labels / sums.labels.sum()
    recall = sums.hits / (sums.labels + 0.5)
    precision = sums.hits / (sums.labelled_guesses + 0.5)
    return [
        log_ratio(shares, 1 / len(shares)),
        log_ratio(shares, label_shares) / 2,
        log_ratio(sums.guesses + 0.5, label_shares * sums.guesses.sum() + 0.5) / 2,
        2 * sums.confidence / (sums.guesses + 0.5),
        4 * sums.returns / sums.beliefs,
        2 * recall,
        2 * precision,
        4 * (sums.hits - sums.labelled_confidence) / (sums.labelled_guesses + 2),
        log_ratio(sums.labelled_guesses + 0.5, sums.labels + 0.5),
    ]


def marks(xp: Any, sums: Sums, left_out: Tensor) -> Tensor:
    """How much more often the labelled nodes are guessed right than the guesses claim.

    A round's guesses have heard an echo of the labels. Those that are `left_out` have not.
    """
    sure = sums.confidence.sum() / sums.guesses.sum()

    def accuracy(hits: Tensor, tries: Tensor, doubt: int) -> Tensor:
        # Few labels prove little, so the count starts from some that are as right as they are sure.
        return (hits + doubt * sure) / (tries + doubt)

    in_round = accuracy(sums.hits.sum(), sums.labels.sum(), 20)
    of_inputs = [accuracy(left_out[0], left_out[1], doubt) for doubt in (10, 100)]
    # That echo also makes them surer than other nodes are, which shows how loud it is.
    claimed = accuracy(sums.labelled_confidence.sum(), sums.labels.sum(), 20)
    shares = xp.stack([in_round, claimed, *of_inputs, sure])[:, None]
    odds = log_odds(xp, shares)
    return xp.concatenate([odds[:-1] - odds[-1], odds[-1:] / 2])


def log_odds(xp: Any, shares: Tensor) -> Tensor:
    """Drawn in a little, so that 0 and 1 stay finite."""
    return xp.log((shares + 0.01) / (1.01 - shares))
