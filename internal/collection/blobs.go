package collection

import (
	"bytes"
	"slices"

	"gossipdex/pkg/table"
	"gossipdex/pkg/wire"
)

// An inverted file and an index of vectors are both tables of one column of blobs, the last of which is a directory.

const blobColumn = "block"

func blobBatch(blobs ...[]byte) table.Batch { return table.NewBatch(table.NewBlobs(blobColumn, blobs)) }

// openDirectory reads the version with which a directory starts.
func openDirectory(file table.Seekable, known uint64) (*wire.Decoder, error) {
	if file.Rows == 0 || !slices.Equal(file.Schema.Names(), []string{blobColumn}) {
		return nil, file.Errorf("damaged index: it has no directory")
	}
	blob, err := file.Blob(file.Rows-1, new([]byte))
	if err != nil {
		return nil, err
	}
	d := wire.NewDecoder(blob)
	if version := d.Uint(); version != known {
		return nil, file.Errorf("its index version is %d, and this build reads %d: run fcindex again", version, known)
	}
	return d, nil
}

func damaged(file table.Seekable, cause error) error {
	if cause == nil {
		return nil
	}
	return file.Errorf("damaged index: %w", cause)
}

// pack makes a blob of some rows: an Arrow file.
func pack(meta table.Meta, rows table.Batch) ([]byte, error) {
	var packed bytes.Buffer
	err := table.Write(&packed, table.Arrow, table.Of(meta, rows))
	return packed.Bytes(), err
}

func unpack(name string, blob []byte) (table.Table, table.Batch, error) {
	t, err := table.ReadArrow(name, bytes.NewReader(blob))
	if err != nil {
		return table.Table{}, table.Batch{}, err
	}
	rows, err := t.ReadAll()
	return t, rows, err
}
