package parquetio

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"
	"slices"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"gossipdex/pkg/table/internal/zstdio"
)

// entries is a run of a column: two levels for each value, null or empty list, and the values.
type entries struct {
	repetitions, definitions []uint8
	values
}

// cursor reads one column of one row group.
type cursor struct {
	leaf
	chunk      *format.ColumnMetaData
	file       io.ReaderAt
	at, end    int64
	unread     int64 // entries in the pages from at
	dictionary values
	pending    entries
}

func newCursor(file io.ReaderAt, size int64, l leaf, chunk *format.ColumnMetaData) (*cursor, error) {
	start := chunk.DataPageOffset
	if first := chunk.DictionaryPageOffset; first > 0 && first < start {
		start = first
	}
	if start < 0 || chunk.TotalCompressedSize < 0 || chunk.TotalCompressedSize > size-start || chunk.Type != l.physical {
		return nil, damaged("a column is not where the footer says")
	}
	return &cursor{leaf: l, chunk: chunk, file: file, at: start, end: start + chunk.TotalCompressedSize, unread: chunk.NumValues}, nil
}

// take returns the entries of the next rows.
func (c *cursor) take(rows int) (taken entries, err error) {
	defer catchDamage(&err)
	n, started := 0, 0
	for {
		repetitions := c.pending.repetitions
		for ; n < len(repetitions) && (repetitions[n] != 0 || started < rows); n++ {
			if repetitions[n] == 0 {
				started++
			}
		}
		if n < len(repetitions) || c.unread == 0 {
			break
		}
		if err := c.readPage(); err != nil {
			return entries{}, err
		}
	}
	p := &c.pending
	if started < rows || p.repetitions[0] != 0 {
		return entries{}, damaged("a column has too few rows")
	}
	present := bytes.Count(p.definitions[:n], []byte{c.defined})
	taken.repetitions, taken.definitions = cut(&p.repetitions, n), cut(&p.definitions, n)
	if taken.fixed = cut(&p.fixed, present*c.width); c.width == 0 {
		taken.blobs = cut(&p.blobs, present)
	}
	return taken, nil
}

func cut[T any](items *[]T, n int) []T {
	head := (*items)[:n:n]
	*items = (*items)[n:]
	return head
}

func (c *cursor) isUsedUp() bool { return c.unread == 0 && len(c.pending.repetitions) == 0 }

func (c *cursor) read(n int64) ([]byte, error) {
	if n < 0 || n > c.end-c.at {
		return nil, errShort
	}
	data := make([]byte, n)
	_, err := io.ReadFull(io.NewSectionReader(c.file, c.at, n), data)
	return data, err
}

// readHeader looks at more and more bytes, as a header does not state its length.
func (c *cursor) readHeader() (format.PageHeader, error) {
	for window := int64(1 << 10); ; window *= 16 {
		data, err := c.read(min(window, c.end-c.at))
		if err != nil {
			return format.PageHeader{}, err
		}
		var header format.PageHeader
		reader := compact.NewReaderFromBytes(data)
		if err = thrift.NewDecoder(reader).Decode(&header); err == nil {
			c.at += int64(reader.BytesRead())
			return header, nil
		}
		if window >= min(c.end-c.at, 4<<20) {
			return format.PageHeader{}, damaged("a page header cannot be read")
		}
	}
}

func (c *cursor) readPage() error {
	header, err := c.readHeader()
	if err != nil {
		return err
	}
	stored, err := c.read(int64(header.CompressedPageSize))
	if err != nil {
		return err
	}
	if c.at += int64(len(stored)); header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(stored) {
		return damaged("a page's checksum does not match")
	}
	size := int(header.UncompressedPageSize)
	if header.Type == format.DataPageV2 {
		return c.decodeV2(header.DataPageHeaderV2.V, stored, size)
	}
	page, err := c.expand(stored, size)
	switch {
	case err != nil:
	case header.Type == format.DictionaryPage:
		c.dictionary = values{}
		err = c.dictionary.decode(page, max(0, int(header.DictionaryPageHeader.V.NumValues)), format.Plain, c.leaf, values{})
	case header.Type == format.DataPage:
		err = c.decodeV1(header.DataPageHeader.V, page)
	}
	return err
}

func (c *cursor) decodeV1(header format.DataPageHeader, page []byte) error {
	if c.depth > 0 && header.RepetitionLevelEncoding != format.RLE || c.defined > 0 && header.DefinitionLevelEncoding != format.RLE {
		return damaged("its levels are in an encoding that is not supported")
	}
	levels := func(most uint8) []byte {
		if most == 0 {
			return nil
		}
		return cut(&page, 4+int(le.Uint32(page)))[4:]
	}
	repetitions := levels(c.depth)
	definitions := levels(c.defined)
	return c.decode(int(header.NumValues), repetitions, definitions, page, header.Encoding)
}

func (c *cursor) decodeV2(header format.DataPageHeaderV2, page []byte, size int) (err error) {
	repetitions := cut(&page, int(header.RepetitionLevelsByteLength))
	definitions := cut(&page, int(header.DefinitionLevelsByteLength))
	if header.IsCompressed != thrift.New(false) {
		if page, err = c.expand(page, size-len(repetitions)-len(definitions)); err != nil {
			return err
		}
	}
	return c.decode(int(header.NumValues), repetitions, definitions, page, header.Encoding)
}

func (c *cursor) decode(n int, repetitions, definitions, page []byte, encoding format.Encoding) error {
	if int64(n) > c.unread || !believable(n*c.cost(), len(repetitions)+len(definitions)+len(page)) {
		return errShort
	}
	c.unread -= int64(n)
	p := &c.pending
	p.repetitions = hybrid(p.repetitions, repetitions, bits.Len8(c.depth), n)
	p.definitions = hybrid(p.definitions, definitions, bits.Len8(c.defined), n)
	added := p.definitions[len(p.definitions)-n:]
	if n > 0 && slices.Max(added) > c.defined {
		return damaged("a level is out of range")
	}
	return p.decode(page, bytes.Count(added, []byte{c.defined}), encoding, c.leaf, c.dictionary)
}

// cost is about the memory that a decoded entry takes.
func (l leaf) cost() int {
	if l.width == 0 {
		return 24
	}
	return l.width + 2
}

// expand decompresses a page that should hold size bytes.
func (c *cursor) expand(stored []byte, size int) (page []byte, err error) {
	if c.chunk.Codec == format.Uncompressed || size == 0 {
		return stored, nil
	}
	if int64(size) > c.chunk.TotalUncompressedSize || !believable(size, len(stored)) {
		return nil, errShort
	}
	page = make([]byte, size, size+zstdio.Slack)
	n := 0
	switch c.chunk.Codec {
	case format.Snappy:
		if n, err = snappy.DecodedLen(stored); n == size {
			_, err = snappy.Decode(page, stored)
		}
	case format.Zstd:
		page, err = zstdio.Decoder().DecodeAll(stored, page[:0])
		n = len(page)
	case format.Lz4Raw:
		n, err = lz4.UncompressBlock(stored, page)
	case format.Brotli:
		n, err = io.ReadFull(brotli.NewReader(bytes.NewReader(stored)), page)
	case format.Gzip:
		var plain io.Reader
		if plain, err = gzip.NewReader(bytes.NewReader(stored)); err == nil {
			n, err = io.ReadFull(plain, page)
		}
	default:
		return nil, fmt.Errorf("the Parquet compression %s is not supported; save the file with snappy or zstd", c.chunk.Codec)
	}
	if err != nil || n != size {
		return nil, damaged("a page cannot be decompressed")
	}
	return slices.Clip(page), nil
}
