// Package parquetio reads and writes Parquet files with Arrow's pqarrow.
//
// It is the one package that uses Arrow v18, and hands data to and from the v15 of the rest as Arrow
// streams. The pqarrow of v15 lacks byte-stream-split and LZ4, and panics on a damaged page in
// goroutines of its own. Neither version checks page checksums, or bounds all that a damaged file
// makes it allocate: footer.go and pages.go do that first.
package parquetio

import "fmt"

// Magic starts and ends a Parquet file.
const Magic = "PAR1"

func damaged(format string, args ...any) error {
	return fmt.Errorf("damaged Parquet data: "+format, args...)
}

// catchDamage turns a panic of the library into *err.
func catchDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = damaged("%v", cause)
	}
}
