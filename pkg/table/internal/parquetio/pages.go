package parquetio

import (
	"fmt"
	"hash/crc32"
	"io"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/klauspost/compress/snappy"
	"github.com/parquet-go/parquet-go/format"

	"gossipdex/pkg/table/internal/zstdio"
)

// checkPages verifies the sizes and checksums of a column chunk.
func checkPages(file io.ReaderAt, chunk *format.ColumnMetaData, column *format.SchemaElement) error {
	if _, err := compress.GetCodec(compress.Compression(chunk.Codec)); err != nil {
		return fmt.Errorf("the Parquet compression %s is not supported; save the file with snappy or zstd", chunk.Codec)
	}
	at := firstPage(chunk)
	end := at + chunk.TotalCompressedSize
	for unseen := chunk.NumValues; unseen > 0; {
		header, length, err := readPageHeader(file, at)
		if err != nil {
			return err
		}
		stored := int64(header.CompressedPageSize)
		plain := int64(header.UncompressedPageSize)
		values := int64(max(header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues))
		entries := max(values, int64(header.DictionaryPageHeader.V.NumValues))
		page := io.NewSectionReader(file, at+length, stored)
		at += length + stored
		unseen -= values
		if stored < 0 || at > end || unseen < 0 {
			return damaged("a page holds less than it claims")
		}
		if !isPlausible(plain, stored) || !isPlausible(entries*valueBytes(column), plain) {
			return errTooLarge
		}
		encoding := max(header.DataPageHeader.V.Encoding, header.DataPageHeaderV2.V.Encoding)
		if isReadAsVariable(column) && values > 0 && (encoding == format.Plain || encoding == format.ByteStreamSplit) {
			return fmt.Errorf("column %q: fixed-width values in both the delta and the %s encoding are not supported", column.Name, encoding)
		}
		if header.CRC != 0 && uint32(header.CRC) != checksum(page) {
			return damaged("a page's checksum does not match")
		}
	}
	return nil
}

func firstPage(chunk *format.ColumnMetaData) int64 {
	if first := chunk.DictionaryPageOffset; first > 0 && (first < chunk.DataPageOffset || chunk.DataPageOffset == 0) {
		return first
	}
	return chunk.DataPageOffset
}

func readPageHeader(file io.ReaderAt, at int64) (header format.PageHeader, length int64, err error) {
	length, ok := decodeAt(file, at, 1<<10, &header)
	if !ok { // a header does not state its length, and may hold long statistics
		length, ok = decodeAt(file, at, 4<<20, &header)
	}
	if !ok {
		return header, 0, damaged("a page header cannot be read")
	}
	return header, length, nil
}

// isPlausible reports whether stored bytes may expand to claim, which the library will allocate.
func isPlausible(claim, stored int64) bool { return claim <= 128<<20+2048*stored }

func checksum(page io.Reader) uint32 {
	sum := crc32.NewIEEE()
	_, _ = io.Copy(sum, page) // after an error the sum is wrong
	return sum.Sum32()
}

// cappedAllocator panics, which can be caught, where running out of memory could not be.
type cappedAllocator struct{ memory.GoAllocator }

func (a *cappedAllocator) Allocate(size int) []byte { return a.Reallocate(size, nil) }

func (a *cappedAllocator) Reallocate(size int, old []byte) []byte {
	if size > 2<<30 {
		panic(errTooLarge)
	}
	return a.GoAllocator.Reallocate(size, old)
}

// cappedCodec holds snappy or zstd, which state a size of their own, to the size in the page header.
type cappedCodec struct {
	compress.Codec
	decode func(dst, src []byte) ([]byte, error)
}

func (c cappedCodec) DecodeWithError(dst, src []byte) ([]byte, error) { return c.decode(dst, src) }

func capCodec(kind compress.Compression, decode func(dst, src []byte) ([]byte, error)) {
	codec, _ := compress.GetCodec(kind) // both are built in
	compress.RegisterCodec(kind, cappedCodec{codec, decode})
}

func init() {
	capCodec(compress.Codecs.Zstd, func(dst, src []byte) ([]byte, error) {
		return zstdio.Decoder().DecodeAll(src, dst[:0])
	})
	capCodec(compress.Codecs.Snappy, func(dst, src []byte) ([]byte, error) {
		if size, err := snappy.DecodedLen(src); err != nil || size > len(dst) {
			return nil, snappy.ErrCorrupt
		}
		return snappy.Decode(dst, src)
	})
}
