"""The toolkit's tables as NumPy arrays."""

import pyarrow as pa


def read(path):
    return pa.ipc.open_file(str(path)).read_all()


def matrix(vectors):
    """A column of fixed-size lists, as rows."""
    if isinstance(vectors, pa.ChunkedArray):
        vectors = vectors.combine_chunks()
    return vectors.flatten().to_numpy().reshape(-1, vectors.type.list_size)


def descriptors(path):
    """All the vectors of a table of bags."""
    return matrix(read(path)["vectors"].combine_chunks().flatten())


def write_vectors(path, rows, **columns):
    table = pa.table({**columns, "vector": pa.FixedSizeListArray.from_arrays(rows.ravel(), rows.shape[1])})
    with pa.ipc.new_file(str(path), table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as writer:
        writer.write_table(table)
