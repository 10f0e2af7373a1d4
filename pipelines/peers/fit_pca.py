"""fit_pca.py DATA OUT DIMS: fit scikit-learn's PCA, write its axes, and print the fit's seconds.

Reading the data and converting it to float32 are not timed.
"""

import sys

import numpy as np
from sklearn.decomposition import PCA

import tables
from timing import warm_seconds


def main(data, out, dims):
    rows = tables.floats(data)
    seconds, axes = warm_seconds(lambda: PCA(int(dims), random_state=1, copy=False).fit(rows).components_)
    print(seconds)
    tables.write_vectors(out, np.ascontiguousarray(axes))


if __name__ == "__main__":
    main(*sys.argv[1:])
