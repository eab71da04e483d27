"""A long table as CSV or Parquet, a part at a time."""

from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from kbquality.outputs import Destination, binary_output, text_output
from kbquality.views.output import write_csv


def write_chunks(chunks: Iterator[pd.DataFrame], path: Destination, format: str) -> int:
    """Gives the number of rows."""
    return _write_parquet(chunks, path) if format == "parquet" else _write_csv(chunks, path)


def _write_csv(chunks: Iterator[pd.DataFrame], path: Destination) -> int:
    count = 0
    with text_output(path) as file:
        for number, rows in enumerate(chunks):
            write_csv(rows, file, header=number == 0)
            count += len(rows)
    return count


def _write_parquet(chunks: Iterator[pd.DataFrame], path: Destination) -> int:
    tables = (pa.Table.from_pandas(rows, preserve_index=False) for rows in chunks)
    with binary_output(path) as file:
        first = next(tables)
        count = len(first)
        with pq.ParquetWriter(file, first.schema, compression="zstd") as writer:
            writer.write_table(first)
            for table in tables:
                writer.write_table(table)
                count += len(table)
    return count
