"""From each band's classes to the table of nodes, labels and confidence."""

from functools import partial
from typing import Any, NamedTuple

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd

from graphssl._utils.arrays import Array
from graphssl.distributed.blocks import Blocks
from graphssl.distributed.cluster import Held


class Decided(NamedTuple):
    """What a rule has made of one band's nodes."""

    columns: Array  # of their classes, or -1
    confidence: Array
    labelled: Array


def result_frame(blocks: Blocks, decided: Held, classes: list[Any], min_confidence: float) -> Any:
    """A Dask DataFrame with one partition for each band, which stays with its worker."""
    band_frame = partial(_band_frame, _class_array(classes), min_confidence)
    frames = blocks.cluster.map(band_frame, blocks.names, decided)
    no_rows, *_ = blocks.cluster.collect(lambda frame: frame.iloc[:0], frames)
    with dask.config.set({"dataframe.convert-string": False}):  # which would spoil other classes
        return dd.from_delayed([dask.delayed(f) for f in frames], no_rows, verify_meta=False)


def _band_frame(classes: Any, min_confidence: float, names: Array, decided: Decided) -> Any:
    columns, confidence, labelled = decided
    columns = np.where((confidence < min_confidence) & ~labelled, -1, columns)
    nodes = pd.array(names, "string" if names.dtype == object else names.dtype)
    labels = classes.take(columns, allow_fill=True)
    return pd.DataFrame({"node": nodes, "label": labels, "confidence": confidence})


def _class_array(classes: list[Any]) -> Any:
    """With one of pandas' own types if the classes all have it, since Parquet can store those."""
    values = [name.item() if isinstance(name, np.generic) else name for name in classes]
    one_plain_type = set(map(type, values)) in ({bool}, {int}, {float}, {str})
    return pd.array(np.fromiter(values, object), None if one_plain_type else object)
