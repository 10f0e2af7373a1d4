// Package sift finds and describes the keypoints of a picture.
//
// # Method
//
// The method and its constants are from Lowe, "Distinctive image features from scale-invariant keypoints" (IJCV 2004),
// and RootSIFT is from Arandjelović and Zisserman, "Three things everyone should know to improve object retrieval"
// (CVPR 2012):
//
//  1. Double the picture and blur it to three scales an octave, from σ = 1.6 (octave.go).
//  2. Find the extrema of the differences between scales, place each by a quadratic fit, and drop the faint ones and
//     those on edges (extremum.go).
//  3. Make a feature for each dominant direction of the gradients round it (orientation.go).
//  4. Sum the gradients, turned to that direction, in 4 × 4 cells of 8 directions (descriptor.go).
//
// # Departures from Lowe and OpenCV
//
//   - The steps run together down the picture, so that only a window of rows of each scale exists at a time.
//   - Steps 3 and 4 measure gradients on a grid that grows and turns with the keypoint, on the next sharper layer,
//     rather than at every pixel. So every feature costs the same, and the weights are constants.
//   - Directions are voted into 32 bins instead of 36, which fill whole vector registers.
//   - Doubling keeps the pixels' centres in place, so positions have no bias of a quarter of a pixel.
//   - A fit may end 0.6 of a sample away instead of 0.5, which keeps the peaks midway between samples.
//   - Gaussians end at 2.6 σ, and are widened to keep their variance, which shortens the filters.
//   - The default contrast threshold is a quarter of OpenCV's, so that dim and hazy photos have features too.
//
// Descriptors are therefore not interchangeable with another program's, and must not share a codebook with them. One
// instruction set always gives the same bytes; two may differ by rounding.
package sift
