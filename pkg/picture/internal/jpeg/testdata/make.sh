#!/usr/bin/env bash
# Writes the test files, with libjpeg-turbo's tools. Files whose names agree up to the first dash have the same coefficients.
set -euo pipefail
cd "$(dirname "$0")"

# Waves of rising frequency, with noise on the right. Neither side is a whole number of blocks.
scene() {
    awk 'BEGIN {
        srand(1); print "P3 71 37 255"
        for (y = 0; y < 37; y++) for (x = 0; x < 71; x++) for (c = 1; c <= 3; c++)
            print int(128 + 60 * sin(x * x / 90 + y * c / 9) + (x > 48) * 60 * (rand() - 0.5))
    }'
}

scene | cjpeg -grayscale -quality 100 >grey.jpg
scene | cjpeg -quality 8 2>/dev/null >coarse.jpg # its steps need 16 bits
scene | cjpeg -rgb -quality 50 >rgb.jpg
scene | cjpeg -sample 1x1,2x2,2x2 -quality 20 -baseline >fine_colour.jpg
scene | cjpeg -arithmetic -quality 20 >arithmetic.jpg
for sampling in 1x1 2x1 1x2 2x2 4x1; do
    scene | cjpeg -sample $sampling -quality 85 >$sampling.jpg
done
jpegtran -progressive grey.jpg >grey-progressive.jpg
jpegtran -optimize -restart 1B 2x1.jpg >2x1-restarts.jpg
jpegtran -progressive 2x2.jpg >2x2-progressive.jpg
jpegtran -progressive -restart 3B 2x2.jpg >2x2-progressive-restarts.jpg
jpegtran -restart 2B -scans <(echo '2; 0; 1;') 2x2.jpg >2x2-apart.jpg
jpegtran -scans <(echo '0: 0 0 0 2; 1 2: 0 0 0 0; 0: 0 0 2 1; 0: 0 0 1 0; 0: 1 63 0 3; 0: 1 9 3 2; 0: 10 63 3 2;
    0: 1 63 2 1; 0: 1 63 1 0; 1: 1 63 0 0; 2: 1 63 0 0;') 1x2.jpg >1x2-bands.jpg
