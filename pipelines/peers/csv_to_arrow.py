"""csv_to_arrow.py polars|pyarrow CSV OUT: an id and columns of bytes, to Arrow with zstd.

Both are told the types, which is their fastest setting.
"""

import sys


def with_polars(source, out, names):
    import polars as pl

    pl.read_csv(source, schema_overrides=dict.fromkeys(names, pl.UInt8)).write_ipc(out, compression="zstd")


def with_pyarrow(source, out, names):
    import pyarrow as pa
    from pyarrow import csv

    table = csv.read_csv(source, convert_options=csv.ConvertOptions(column_types=dict.fromkeys(names, pa.uint8())))
    with pa.ipc.new_file(out, table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as writer:
        writer.write_table(table)


def main(peer, source, out):
    with open(source) as lines:
        names = lines.readline().strip().split(",")[1:]
    {"polars": with_polars, "pyarrow": with_pyarrow}[peer](source, out, names)


if __name__ == "__main__":
    main(*sys.argv[1:])
