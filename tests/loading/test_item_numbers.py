import random
from itertools import count, islice

import numpy as np
import pyarrow as pa

from kbquality.graph.item_numbers import ItemNumbers


def test_each_id_keeps_one_number():
    fresh, seen, draw = count(), {}, random.Random(0)
    items = ItemNumbers(lambda wanted: list(islice(fresh, wanted)))
    ids = [f"{letter}{number}" for letter in "QPL" for number in range(300)] + ["L1-F1", "Q" + "9" * 30, ""]
    for batch in [*(draw.sample(ids, draw.randrange(60)) for _ in range(40)), ids[-3:]]:
        for item, number in zip(batch, items.of(pa.array(batch, pa.string())), strict=True):
            assert seen.setdefault(item, number) == number
    assert sorted(seen.values()) == list(range(len(seen)))
    others = [item for some in items.ids_other_than(np.arange(100)) for item in some.to_pylist()]
    assert sorted(others) == sorted(item for item, number in seen.items() if number >= 100)
