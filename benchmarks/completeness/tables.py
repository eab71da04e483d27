"""Tables as the manual prints them."""

import pandas as pd


def print_table(title: str, table: pd.DataFrame) -> None:
    rows = [["", *table.columns], ["---"] * (len(table.columns) + 1), *table.itertuples()]
    print(f"\n{title}\n")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |")
