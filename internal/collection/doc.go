// Package collection reads tables of signatures, dense or sparse, for package search, and keeps their indexes in
// files. It names the columns and settings by which encode describes signatures to the later stages.
//
// # Sparse signatures
//
// A table has a row for each image. These columns are lists, with an item for each word in use:
//
//	words           rising
//	residuals       the word's unit direction x, as 128 + round(127 x) for each coordinate
//	signs           or else a bit for each coordinate, lowest first, set if it is positive
//	weights         of full signatures only
//
// Compact signatures have these instead of weights:
//
//	spot_x, spot_y  the position of the word's largest feature, in steps
//	spot_scale      16 + 4 log₂ of its scale in steps
//	spot_angle      in 64ths of a turn
//
// and, once for the image:
//
//	spot_unit         the pixels in a step
//	signature_weight  scales all its scores
//	palette           a picture.Palette, or empty
//
// A stored compact signature has signs. A query has residuals, and lists each feature under each of its nearest words
// in probe_words, probe_signs, probe_spot_x and so on.
//
// # Index files
//
// Both kinds are Arrow files with one column of blobs, called block. Each blob is a batch of its own, with a checksum
// and without compression. So a search reads and checks only those that it needs, and scores them as they were read.
// The last is a directory, which starts with the version of the layout.
//
// An inverted file ([KindInverted]) has
//
//  1. a blob for each signature;
//  2. one for each word in use, with its list: the signatures' rows, any weights, and then the directions; and
//  3. the directory: the format, the words, each signature's weight, and an Arrow file of the table's other columns.
//
// An index of vectors ([KindVectorIndex]) has
//
//  1. a page for each cell, or several of up to 2 MB: each vector's row as a uint32, and then the vectors as bytes or
//     float32;
//  2. an Arrow file of the other columns for each 8,192 rows, unless there are none beside ids that are the rows'
//     numbers; and
//  3. the directory: the cells' sizes and words, the coarse words that lead to them, the calibration, the settings,
//     and the description of the table.
package collection
