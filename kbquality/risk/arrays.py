"""The arrays that features are made of."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Numbers = NDArray[Any]  # NaN is missing
Rows = NDArray[np.int64]  # places in a history; -1 is none
Keys = NDArray[np.uint64]  # hashes of what edits share, such as an editor; 0 is none
Mask = NDArray[np.bool_]


def keys_of(texts: Sequence[str | None] | NDArray[Any]) -> Keys:
    values = np.asarray(texts, dtype=object)
    given = values.astype(bool)
    keys = np.zeros(len(values), np.uint64)
    keys[given] = pd.util.hash_array(values[given])
    return keys


def paired(first: Keys, second: Keys) -> Keys:
    return np.where(
        (first == 0) | (second == 0), np.uint64(0), first * np.uint64(0x9E3779B97F4A7C15) ^ second
    )


def only(known: Mask | bool, values: Numbers) -> Numbers:
    return np.where(known, values, np.nan)


def taken(values: Numbers, rows: Rows) -> Numbers:
    return only(rows >= 0, values[rows]) if len(values) else np.full(len(rows), np.nan)


def ratio(part: Numbers, whole: Numbers) -> Numbers:
    return part / only(whole > 0, whole)
