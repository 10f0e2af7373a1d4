#!/usr/bin/env bash
# Times our commands and Go packages beside OpenCV, scikit-learn, faiss and VLFeat in one run, and prints the ratios.
#
#   pipelines/bench.sh [--runs N] [--only WORD] [--descriptors N] [--words K] [--seed N] [--large FOLDER] [--camera FOLDER] [PHOTO_FOLDER]
#
# Without a folder it draws its own photos. PYTHON names an interpreter that has the peers;
# otherwise micromamba installs them into out/peers.
# shellcheck source=pipelines/common.sh
. "$(dirname "$0")/common.sh"

python=${PYTHON:-$root/out/peers/bin/python}
if [ -z "${PYTHON:-}" ] && [ ! -x "$python" ]; then
    if ! command -v micromamba >/dev/null; then
        echo "$0: install micromamba, or set PYTHON to an interpreter with scikit-learn, faiss, OpenCV, VLFeat, pyarrow and polars" >&2
        exit 1
    fi
    # faiss is several times slower on the pthreads build of OpenBLAS, and its later builds there lack AVX2.
    micromamba create -y -q -p "$root/out/peers" -c conda-forge \
        python=3.11 scikit-learn faiss-cpu=1.7.4 "numpy<2" py-opencv vlfeat pyarrow polars "libopenblas=*=openmp*"
fi

# These would hold OpenBLAS to older instructions.
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE
"$python" -B "$root/pipelines/peers/bench.py" --scratch "$scratch" "$@"
