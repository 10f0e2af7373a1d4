package parquetio

import (
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// The library has the delta encoding only for byte arrays of any length, so a column of fixed width
// that uses it is read as one of those. Their delta pages and dictionary indices are laid out alike.
// Only a dictionary page differs, by a length before each value, and is patched.

func isReadAsVariable(column *format.SchemaElement) bool {
	return column.Type.V == format.ByteArray && column.TypeLength.V > 0
}

// patchedFile shows, far past the end of a file, column chunks that have another first page.
type patchedFile struct {
	*io.SectionReader
	patches []patch
}

// patch is a page, and the offset in the file of those that follow it.
type patch struct {
	page []byte
	rest int64
}

// patchSpacing is the distance between patched chunks, and more than the size of a file.
const patchSpacing = 1 << 44

func (f *patchedFile) ReadAt(p []byte, offset int64) (int, error) {
	if offset < patchSpacing {
		return f.SectionReader.ReadAt(p, offset)
	}
	chunk := f.patches[offset/patchSpacing-1]
	offset %= patchSpacing
	pageLength := int64(len(chunk.page))
	n := copy(p, chunk.page[min(offset, pageLength):])
	more, err := f.SectionReader.ReadAt(p[n:], chunk.rest+max(0, offset-pageLength))
	return n + more, err
}

// patchDictionary gives the library a checked chunk whose dictionary, if it has one, states lengths.
func (s *stream) patchDictionary(group, column int) error {
	chunk := &s.groups[group].Columns[column].MetaData
	start := firstPage(chunk)
	header, length, err := readPageHeader(s.in, start)
	if err != nil || header.Type != format.DictionaryPage {
		return err
	}
	rest := start + length + int64(header.CompressedPageSize)
	pages, err := s.file.ParquetReader().RowGroup(group).GetColumnPageReader(column)
	if err != nil || !pages.Next() {
		return damaged("a dictionary cannot be read")
	}
	var plain []byte
	for value := range slices.Chunk(pages.Page().Data(), int(s.columns[column].TypeLength.V)) {
		plain = le.AppendUint32(plain, uint32(len(value)))
		plain = append(plain, value...)
	}
	codec, _ := compress.GetCodec(compress.Compression(chunk.Codec)) // checkPages has found it
	stored := codec.Encode(make([]byte, codec.CompressBound(int64(len(plain)))), plain)
	header.UncompressedPageSize = int32(len(plain))
	header.CompressedPageSize = int32(len(stored))
	header.CRC = 0
	page, err := thrift.Marshal(compact, &header)
	if err != nil {
		return err
	}
	page = append(page, stored...)
	s.in.patches = append(s.in.patches, patch{page, rest})

	seen := s.file.ParquetReader().MetaData().RowGroups[group].Columns[column].MetaData
	seen.DictionaryPageOffset = nil
	seen.DataPageOffset = int64(len(s.in.patches)) * patchSpacing
	seen.TotalCompressedSize += int64(len(page)) - (rest - start)
	return nil
}
