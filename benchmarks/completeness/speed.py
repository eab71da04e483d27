"""How long `assess` takes on a huge class and on a small one, with every column that the graph gives."""

import timeit

import numpy as np
import pandas as pd

from kbquality.completeness.assess import assess


def random_class(size: int, mention_count: int, periods: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    random = np.random.default_rng(0)
    items = "Q" + pd.Series(np.arange(size)).astype(str)
    mentioned = items.iloc[random.integers(size, size=mention_count)].reset_index(drop=True)
    mentions = pd.DataFrame({"item": mentioned, "period": random.integers(periods, size=mention_count)})
    first = random.integers(periods, size=size)
    members = pd.DataFrame(
        {
            "item": items,
            "period": first,
            "creator": random.integers(1_000, size=size).astype(str),
            "created": first * 30 * 86_400,
            "batch": np.where(random.random(size) < 0.2, "batch", None),
            "bot": random.random(size) < 0.1,
        }
    )
    return mentions, members


def seconds(tables: tuple[pd.DataFrame, pd.DataFrame], repeats: int) -> float:
    return float(np.median(timeit.repeat(lambda: assess(*tables), number=1, repeat=repeats)))


if __name__ == "__main__":
    for size, mention_count, periods, repeats in ((500_000, 3_000_000, 150, 3), (50, 200, 60, 200)):
        taken = seconds(random_class(size, mention_count, periods), repeats)
        print(f"{size:,} members, {mention_count:,} mentions, {periods} periods: {taken * 1000:,.1f} ms")
