// Package copies finds the pictures that are copies of one another, in time proportional to their number. A copy may
// be cropped, turned, mirrored, shrunk, stretched, brightened, recompressed or watermarked.
//
// # Method
//
//  1. Each picture gets a [Sketch]: a grey thumbnail, and its coarsest SIFT features, which outlast shrinking and
//     compression. Each feature is a code of 64 bits, of which a mirror only flips some fixed ones (code.go).
//  2. Hash tables of the codes name a bounded number of candidates for each picture (index.go).
//  3. The features that two pictures share give the affine transform that lays one thumbnail over the other
//     (align.go).
//  4. The overlap is compared in about 200 blocks, allowing for brightness and contrast (overlay.go, compare.go).
//
// Features alone would pair all pictures that bear one watermark. So in step 4, the less detail two pictures share,
// the less they may differ. Blocks that are flat in both count for neither side, and the score is the share of the
// detail that is the same.
//
// Nothing is learnt, so the verdict on a pair does not depend on the other pictures. Where a picture has more copies
// than candidates, not every pair is found, but enough to join them into one group.
package copies
