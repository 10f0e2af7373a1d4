#!/usr/bin/env bash
# Times our commands and Go packages beside OpenCV, scikit-learn, faiss and VLFeat in one run, and prints the ratios.
#
#   pipelines/bench.sh [FLAGS] [PHOTO_FOLDER]
#
#   PHOTO_FOLDER       JPEG photos, named as in Holidays. Without it, scenes are drawn.
#   --runs N           show the median of this many runs
#   --only WORD        time only this work; may repeat. An unknown word gets the list.
#   --descriptors N    how many descriptors to train on
#   --words K          size of the codebook in the work vocabulary; may repeat
#   --seed N           seed of the sizes and data of the work shapes
#   --large FOLDER     full-size photos, for the work large
#   --camera FOLDER    a few phone photos, for the work camera
#
# In the environment, PYTHON names an interpreter that has those libraries; otherwise micromamba installs them into out/peers.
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
