"""PyTorch Geometric 2.8, with the two mends that it needs to run on Python 3.15."""

from annotationlib import ForwardRef
from typing import evaluate_forward_ref

import torch

# As it loads, it passes a few classes to TorchScript, which PyTorch lacks on this Python.
vars(torch.jit).setdefault("script", lambda thing: thing)

from torch_geometric import __version__, datasets, inspector, nn, utils  # noqa: E402

__all__ = ["__version__", "datasets", "nn", "utils"]


def _evaluated(hint, names):
    """Its own version calls a private function of `typing`, whose arguments have changed."""
    hint = ForwardRef(hint) if isinstance(hint, str) else hint
    return evaluate_forward_ref(hint, globals=names) if isinstance(hint, ForwardRef) else hint


inspector.eval_type = _evaluated
