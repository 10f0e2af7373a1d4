package parquetio

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/klauspost/compress/snappy"
	"github.com/parquet-go/parquet-go/format"

	"gossipdex/pkg/table/internal/zstdio"
)

// checkPages verifies the sizes and checksums of a column chunk whose values each take valueBytes.
func checkPages(file io.ReaderAt, chunk *format.ColumnMetaData, valueBytes int64) error {
	if _, err := compress.GetCodec(compress.Compression(chunk.Codec)); err != nil {
		return fmt.Errorf("the Parquet compression %s is not supported; save the file with snappy or zstd", chunk.Codec)
	}
	at := chunk.DataPageOffset
	if first := chunk.DictionaryPageOffset; first > 0 && first < at {
		at = first
	}
	end := at + chunk.TotalCompressedSize
	for unseen := chunk.NumValues; unseen > 0; {
		var header format.PageHeader
		length, ok := decodeAt(file, at, 1<<10, &header)
		if !ok { // a header does not state its length, and may hold long statistics
			length, ok = decodeAt(file, at, 4<<20, &header)
		}
		if !ok {
			return damaged("a page header cannot be read")
		}
		stored := int64(header.CompressedPageSize)
		plain := int64(header.UncompressedPageSize)
		values := int64(max(header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues))
		entries := max(values, int64(header.DictionaryPageHeader.V.NumValues))
		page := io.NewSectionReader(file, at+length, stored)
		at += length + stored
		unseen -= values
		if stored < 0 || at > end || unseen < 0 || !isPlausible(plain, stored) || !isPlausible(entries*valueBytes, plain) {
			return damaged("a page holds less than it claims")
		}
		encoding := max(header.DataPageHeader.V.Encoding, header.DataPageHeaderV2.V.Encoding)
		if encoding == format.DeltaByteArray && chunk.Type == format.FixedLenByteArray {
			return errors.New("a Parquet column of fixed width mixes the delta encoding with others, which is not supported; save it with pages of version 1")
		}
		if header.CRC != 0 && uint32(header.CRC) != checksum(page) {
			return damaged("a page's checksum does not match")
		}
	}
	return nil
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
		panic("a few rows pass the limit of 2 GiB")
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
