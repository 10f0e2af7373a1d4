// Package parquetio carries Arrow records to and from Parquet files.
//
// The footer and page headers are parquet-go's structures. Pages are decoded here, because Arrow's
// own Parquet package links gRPC into every command, and allocates whatever a damaged page asks for.
// A reader holds one page of each column, however large the row groups are.
package parquetio

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/parquet-go/parquet-go/encoding/thrift"
)

// Magic starts and ends a Parquet file.
const Magic = "PAR1"

const maxDepth = 32

var (
	le      = binary.LittleEndian
	compact = new(thrift.CompactProtocol)

	errCutShort = errors.New("the Parquet file is cut short (did the command that wrote it fail?)")
	errShort    = damaged("a page holds less than it claims")
)

func damaged(format string, args ...any) error {
	return fmt.Errorf("damaged Parquet data: "+format, args...)
}

// catchDamage turns an index that leads out of a page into *err.
func catchDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = damaged("%v", cause)
	}
}

// believable reports whether stored bytes may expand to claim, which is then allocated.
func believable(claim, stored int) bool { return claim >= 0 && claim <= 128<<20+2048*stored }
