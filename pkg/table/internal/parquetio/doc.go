// Package parquetio reads and writes Parquet files with Arrow's pqarrow.
//
// It is the one package that uses Arrow v18, and hands data to and from the v15 of the rest as Arrow
// streams. The pqarrow of v15 lacks byte-stream-split and LZ4, and panics on a damaged page in
// goroutines of its own. Neither version checks page checksums, or bounds all that a damaged file
// makes it allocate: footer.go and pages.go do that first.
package parquetio

import (
	"errors"
	"fmt"
)

// Magic starts and ends a Parquet file, and EncryptedMagic one whose footer is encrypted.
const (
	Magic          = "PAR1"
	EncryptedMagic = "PARE"
)

// schemaKey is where a file's metadata holds the Arrow schema that its writer had, in base 64.
const schemaKey = "ARROW:schema"

var errTooLarge = errors.New("a Parquet page is damaged, or passes the limit on its decoded size; save the file with smaller pages")

func damaged(format string, args ...any) error {
	return fmt.Errorf("damaged Parquet data: "+format, args...)
}

// catchDamage turns a panic of the library into *err.
func catchDamage(err *error) {
	cause := recover()
	if failure, _ := cause.(error); errors.Is(failure, errTooLarge) {
		*err = errTooLarge
	} else if cause != nil {
		*err = damaged("%v", cause)
	}
}
