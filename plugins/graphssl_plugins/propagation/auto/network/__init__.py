"""The network, in array operations that NumPy, CuPy and PyTorch share.

It keeps a few numbers for each (node, class) pair, and every pair goes through the same weights.
Pairs meet only in sums over classes, over neighbours and over the whole graph. So any number of
classes works, and neither their order nor that of the nodes can matter.

Arrays of pairs are laid out as (channel, class, node), so that a layer is one matrix product.
The factors such as 2 and 1/3 only bring each channel near 1. Training could undo any of them.

    task.py        what the network is given, and its sizes
    layers.py      the trained maps
    beliefs.py     from logits to beliefs, and the sums over the nodes that describe those
    rounds.py      one round, in which each node hears the others
    confidence.py  how far to trust each node's answer
    tally.py       sums of that confidence, and of how the labelled nodes fare
    verdict.py     the whole pass
    level.py       a last shift of the whole task's confidence
"""
