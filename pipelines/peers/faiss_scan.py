"""faiss_scan.py SIGNATURES QUERIES OUT: the ten nearest signatures of each query, by faiss's flat index."""

import sys

import faiss

import tables


def main(signatures, queries, out):
    data = tables.floats(signatures)
    distances, rows = faiss.knn(tables.floats(queries), data, 10)
    tables.write_vectors(out, rows, distance=distances[:, -1])


if __name__ == "__main__":
    main(*sys.argv[1:])
