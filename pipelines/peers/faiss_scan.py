"""faiss_scan.py SIGNATURES QUERIES OUT: the ten nearest signatures of each query, by faiss's flat index."""

import sys

import faiss
import numpy as np

import tables


def main(signatures, queries, out):
    data = tables.vectors(signatures).astype(np.float32)
    distances, rows = faiss.knn(tables.vectors(queries).astype(np.float32), data, 10)
    tables.write_vectors(out, rows, distance=distances[:, -1])


if __name__ == "__main__":
    main(*sys.argv[1:])
