"""The toolkit's tables as NumPy arrays."""

import numpy as np
import pyarrow as pa

BATCH_BYTES = 4 << 20  # as the commands write


def read(path):
    return pa.ipc.open_file(str(path)).read_all()


def matrix(vectors):
    """A column of fixed-size lists, as rows."""
    if isinstance(vectors, pa.ChunkedArray):
        vectors = vectors.combine_chunks()
    return vectors.flatten().to_numpy().reshape(-1, vectors.type.list_size)


def vectors(path):
    """All the vectors of a table of bags, of vectors, or with an id and then a column for each coordinate."""
    table = read(path)
    if "vectors" in table.column_names:
        return matrix(table["vectors"].combine_chunks().flatten())
    if "vector" in table.column_names:
        return matrix(table["vector"])
    return np.column_stack([column.to_numpy() for column in table.columns[1:]])


def floats(path):
    return vectors(path).astype(np.float32)


def bags(column):
    """The vectors of some bags as float32, and how many each has."""
    return matrix(column.flatten()).astype(np.float32), column.value_lengths().to_numpy()


def write(path, **columns):
    table = pa.table(columns)
    with pa.ipc.new_file(str(path), table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as writer:
        writer.write_table(table, max_chunksize=max(1, BATCH_BYTES * len(table) // table.nbytes))


def write_vectors(path, rows, **columns):
    write(path, **columns, vector=pa.FixedSizeListArray.from_arrays(rows.ravel(), rows.shape[1]))
