"""vlfeat_encode.py vlad|fisher MODEL BAGS OUT: the work of `encode` with VLFeat's C library, a bag to a thread."""

import ctypes
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import tables
from timing import CORES

FLOAT, L2 = 1, 1
VLAD_CELL_NORM_AND_ROOT = 0b11
FISHER_IMPROVED = 0b11

library = ctypes.CDLL(str(next(Path(sys.prefix, "lib").glob("libvl.*"))))
library.vl_kmeans_new.restype = ctypes.c_void_p


def call(name, *arguments):
    """Arrays and the library's objects go as pointers, and numbers as whole registers."""
    as_c = lambda value: ctypes.c_void_p(value.ctypes.data if isinstance(value, np.ndarray) else value)
    return getattr(library, name)(*map(as_c, arguments))


def vlad_encoder(model):
    words = tables.matrix(model["vector"])
    k, dim = words.shape
    quantizer = call("vl_kmeans_new", FLOAT, L2)
    call("vl_kmeans_set_centers", quantizer, words, dim, k)

    def encode(bag):
        nearest, shares, signature = np.empty(len(bag), np.uint32), np.zeros((len(bag), k), np.float32), np.empty(k * dim, np.float32)
        call("vl_kmeans_quantize", quantizer, nearest, None, bag, len(bag))
        shares[np.arange(len(bag)), nearest] = 1
        call("vl_vlad_encode", signature, FLOAT, words, dim, k, bag, len(bag), shares, VLAD_CELL_NORM_AND_ROOT)
        return signature

    return encode


def fisher_encoder(model):
    means, variances, priors = tables.matrix(model["mean"]), tables.matrix(model["variances"]), model["prior"].to_numpy()
    k, dim = means.shape

    def encode(bag):
        signature = np.empty((2, k, dim), np.float32)
        call("vl_fisher_encode", signature, FLOAT, means, dim, k, variances, priors, bag, len(bag), FISHER_IMPROVED)
        return signature.transpose(1, 0, 2).ravel()  # we keep a Gaussian's two parts together

    return encode


def main(kind, model, bags, out):
    encode, table = {"vlad": vlad_encoder, "fisher": fisher_encoder}[kind](tables.read(model)), tables.read(bags)
    signatures = []
    with ThreadPoolExecutor(CORES) as pool:
        for rows, sizes in map(tables.bags, table["vectors"].chunks):
            signatures += pool.map(encode, np.split(rows, np.cumsum(sizes)[:-1]))
    tables.write_vectors(out, np.stack(signatures), id=table["id"])


if __name__ == "__main__":
    main(*sys.argv[1:])
