"""From each band's scores to the table of nodes, labels and confidence."""

from typing import Any, NamedTuple

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd

from graphssl._utils.arrays import Array
from graphssl.distributed.blocks import Blocks
from graphssl.distributed.cluster import Held
from graphssl.inference.rowwise import RowView
from graphssl.labels import decision
from graphssl.labels.scores import Scores


class BandSummary(NamedTuple):
    """The little that the client needs to know of one band's scores."""

    signed: bool
    bound: float | None
    log_spreads: Array  # their sum in each component
    sizes: Array  # of each component


def summarise(view: RowView, scores: Scores) -> BandSummary:
    count = len(view.component_shares)
    return BandSummary(
        signed=bool((scores.rows < 0).any()),
        bound=scores.bound if len(view) else 0.0,
        log_spreads=np.bincount(view.component, decision.log_spreads(scores), count),
        sizes=np.bincount(view.component, minlength=count),
    )


def result_frame(
    blocks: Blocks, views: Held, scores: Held, summaries: list[BandSummary], min_confidence: float
) -> Any:
    """A Dask DataFrame with one partition for each band, which stays with its worker."""
    usual_spread = None
    if any(summary.signed for summary in summaries):
        log_spreads = sum(summary.log_spreads for summary in summaries)
        sizes = sum(summary.sizes for summary in summaries)
        usual_spread = np.exp(log_spreads / np.maximum(sizes, 1))
    options = {"usual_spread": usual_spread, "min_confidence": min_confidence}
    frames = blocks.cluster.map(_band_frame, blocks.names, views, scores, **options)
    no_rows, *_ = blocks.cluster.collect(lambda frame: frame.iloc[:0], frames)
    with dask.config.set({"dataframe.convert-string": False}):  # which would spoil other classes
        return dd.from_delayed([dask.delayed(f) for f in frames], no_rows, verify_meta=False)


def _band_frame(
    names: Array, view: RowView, scores: Scores, usual_spread: Array | None, min_confidence: float
) -> Any:
    decision.check_decisive(scores, names.tolist())
    possible, labelled = view.shares > 0, view.labelled
    columns = np.where(possible.any(axis=1), decision.winners(scores, possible), -1)
    columns[labelled] = view.all_targets[view.label_number[labelled]].argmax(axis=1)
    if usual_spread is None:
        probabilities = decision.proportions(scores, possible)
    else:
        probabilities = decision.softened(scores, possible, usual_spread[view.component])
    confidence = decision.confidence(probabilities, columns)
    columns[(confidence < min_confidence) & ~labelled] = -1

    nodes = pd.array(names, "string" if names.dtype == object else names.dtype)
    labels = _class_array(view.classes).take(columns, allow_fill=True)
    return pd.DataFrame({"node": nodes, "label": labels, "confidence": confidence})


def _class_array(classes: list[Any]) -> Any:
    """With one of pandas' own types if the classes all have it, since Parquet can store those."""
    values = [name.item() if isinstance(name, np.generic) else name for name in classes]
    one_plain_type = set(map(type, values)) in ({bool}, {int}, {float}, {str})
    return pd.array(np.fromiter(values, object), None if one_plain_type else object)
