"""The record of the training is that of the weights which ship."""

import hashlib
import json
import re
from pathlib import Path

from graphssl_plugins.propagation.auto.weights import SHIPPED

RECORD = Path(__file__).parents[2] / "training" / "results" / "record.json"


def test_the_record_is_of_the_shipped_weights():
    record = json.loads(RECORD.read_text("utf-8"))
    assert record["sha256"] == hashlib.sha256(SHIPPED.read_bytes()).hexdigest()


def test_every_data_set_is_credited_and_none_forbids_commercial_use():
    _, *real = json.loads(RECORD.read_text("utf-8"))["trained on"]
    assert real
    for source in real:
        assert source["collected and labelled by"]
        assert not re.search(r"\bNC\b", source["terms"])
