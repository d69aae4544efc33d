"""A GPU beside PyTorch Geometric. These need CuPy, PyTorch and torch_geometric."""

import time
from functools import cache, partial, wraps

import numpy as np

import graphssl
from benchmarks import inputs
from benchmarks.machine import describe
from benchmarks.measure import duration, race, table
lazy from benchmarks import geometric

ALPHA, CLASSES = 0.9, 10


def needs_gpu(benchmark):
    @wraps(benchmark)
    def run():
        global cupy, torch
        try:
            from graphssl.kernels.gpu import cupy
        except graphssl.InputError:
            return None
        import torch

        return benchmark()

    return run


def synchronised(job):
    def run():
        result = job()
        cupy.cuda.Device().synchronize()
        return result

    return run


def release():
    cupy.get_default_memory_pool().free_all_blocks()
    torch.cuda.empty_cache()


@needs_gpu
def card():
    print(
        text := f"{torch.cuda.get_device_name()}, with {describe()} CuPy {cupy.__version__}, "
        f"PyTorch {torch.__version__}, PyTorch Geometric {geometric.__version__}."
    )
    return text


def social(n, seed):
    """`inputs.social`, made on the card, in float32, with 1% of the nodes labelled."""
    from cupyx.scipy.sparse import csr_matrix

    source, target, y = inputs.social_edges(n, CLASSES, cupy.random.default_rng(seed), cupy)
    keys = cupy.unique(cupy.concatenate([source * n + target, target * n + source]))
    keys = keys[keys // n != keys % n]
    indptr = cupy.searchsorted(keys, cupy.arange(n + 1) * n).astype("i4")
    W = csr_matrix((cupy.ones(len(keys), "f4"), (keys % n).astype("i4"), indptr), shape=(n, n))
    return W, cupy.where(cupy.random.default_rng(seed + 1).random(n) < 0.01, y, -1)


def ours(W, given, solver="gpu"):
    return graphssl.classify(W, given, unlabeled=-1, rule="consistency", alpha=ALPHA, solver=solver)


def label_propagation(adjacency, given, layers, watch=None):
    y = torch.as_tensor(given, device="cuda")
    model = geometric.nn.LabelPropagation(layers, ALPHA)
    return model(y.clamp(min=0), adjacency, mask=y >= 0, post_step=watch).argmax(dim=1)


def layers_needed(adjacency, given, scores, tie):
    """Until 99.99% of the nodes have a class whose exact score is within `tie` of their best."""
    exact = torch.as_tensor(scores, device="cuda")
    good = exact >= (1 - tie) * exact.max(dim=1, keepdim=True).values
    shares = []

    def watch(F):
        shares.append(good.gather(1, F.argmax(dim=1, keepdim=True)).double().mean().item())
        return F.clamp_(0, 1)

    label_propagation(adjacency, given, 100, watch)
    return 1 + next(layer for layer, share in enumerate(shares) if share >= 0.9999)


def fetching(W):
    """The least that any product costs, since the card serves random reads at a fixed rate."""
    fetch = cupy.ElementwiseKernel(
        "raw int32 indices, raw complex128 rows",
        "raw float64 never",
        """
        double total = 0;
        for (int k = 0; k < 8; k++)
            total += rows[4LL * indices[i / 4 * 8 + k] + i % 4].real();
        if (total < 0) never[0] = total;
        """,
    )
    rows = cupy.ones(4 * W.shape[0], complex)
    job = partial(fetch, W.indices, rows, cupy.zeros(1), size=W.nnz // 8 * 4)
    return race(synchronised(job))[0][0]


@cache
def copy_bandwidth():
    source = cupy.random.default_rng(0).random(2**28)
    (seconds,), _ = race(synchronised(source.copy))
    return 2 * source.nbytes / seconds


@needs_gpu
def large_graph():
    return table(("10 million nodes, 100 million edges, 10 classes", "Measured"), _large_graph())


def _large_graph():
    n = 10**7
    W, given = social(n, seed=1)
    indptr, indices, data = (
        torch.as_tensor(a, device="cuda") for a in (W.indptr, W.indices, W.data)
    )
    forms = {"sparse CSR": torch.sparse_csr_tensor(indptr.long(), indices.long(), data, (n, n))}
    forms["edge index"] = torch.stack(
        [torch.repeat_interleave(indptr.diff()).long(), indices.long()]
    )
    release()
    result = ours(W, given)
    steps = result.report.iterations
    layers = {
        name: layers_needed(forms["sparse CSR"], given, result.scores, tie)
        for name, tie in (("any class of a tie will do", 1e-3), ("the largest score", 0))
    }
    del result
    peers = {
        f"PyTorch Geometric, {name}, {count} layers ({agreement})": partial(
            label_propagation, form, given, count
        )
        for agreement, count in layers.items()
        for name, form in forms.items()
    }
    kept, host = graphssl.from_matrix(W), (W.get(), given.get())
    jobs = partial(ours, W, given), partial(ours, kept, given), partial(ours, *host)
    times, _ = race(*map(synchronised, [*jobs, *peers.values()]), rounds=4)
    card, again, from_host, *theirs = times
    yield f"graphssl, from a matrix on the card ({steps} steps, checks included)", duration(card)
    for name, seconds in zip(peers, theirs, strict=True):
        yield name, f"{duration(seconds)}: graphssl is {seconds / card:.1f}x faster"
    yield "graphssl, from a kept AffinityGraph", duration(again)
    yield "graphssl, from a host matrix to host scores", duration(from_host)
    yield "One pass that only fetches a 64-byte row for every stored weight", duration(fetching(W))
    # An edge's index and weight and its neighbour's row; a row's passes over X, R, Q and P.
    moved = steps * (W.nnz * (12 + 4 * CLASSES) + n * CLASSES * (7 * 8 + 3 * 4))
    share = f"{moved / again / copy_bandwidth():.0%} of {copy_bandwidth() / 1e12:.1f} TB/s"
    yield "Bytes that the steps need over that solve's time, against a plain copy", share


@needs_gpu
def sizes():
    def row(n):
        W, y = inputs.social(n, CLASSES, seed=3)
        given = inputs.only(y, inputs.draw(y, n // 100))
        times, _ = race(partial(ours, W, given, "auto"), partial(ours, W, given))
        return f"{n:,}", *map(duration, times)

    header = "Nodes, with 10 edges each", "CPU", "GPU, from and to the host"
    return table(header, map(row, (1000, 3000, 10_000, 30_000, 100_000, 1_000_000)))


@needs_gpu
def points():
    release()
    X, y = inputs.clusters(10**6, 64, seed=1)
    X, given = cupy.asarray(X, "f4"), cupy.asarray(inputs.only(y, inputs.draw(y, 1000)))

    def baseline(X, given):
        points = torch.as_tensor(X, device="cuda")
        near = [torch.cdist(part, points).topk(11, largest=False)[1] for part in points.split(2048)]
        near = torch.cat(near)[:, 1:]
        ends = torch.stack(
            [torch.arange(len(X), device="cuda").repeat_interleave(10), near.ravel()]
        )
        return label_propagation(torch.cat([ends, ends.flip(0)], dim=1), given, 30)

    def whole(X, given):
        graph = graphssl.from_points(X, weighting="lnp")
        return graphssl.classify(graph, given, unlabeled=-1, rule="centred").columns

    def row(name, job):
        job(X[:50_000], given[:50_000])
        seconds = []
        for _ in range(2):
            started = time.perf_counter()
            found = synchronised(partial(job, X, given))()
            seconds.append(time.perf_counter() - started)
        release()
        return name, duration(min(seconds)), f"{np.mean(np.array(found.tolist()) == y):.1%}"

    jobs = (
        ("graphssl, by LNP weights and `centred`", whole),
        ("cdist, topk and 30 layers", baseline),
    )
    return table(
        ("1,000,000 x 64 points to labels", "Time", "Accuracy"), (row(*job) for job in jobs)
    )
