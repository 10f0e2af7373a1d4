package table

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// small reads a file that pyarrow wrote.
func small(t testing.TB, name string) []byte {
	data, err := os.ReadFile("testdata/small/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestInt96SpansAllYearsOrKeepsNanoseconds(t *testing.T) {
	const want = `{"t":"0001-01-01T00:00:00","fine":["1970-01-01T00:00:00"]}
{"t":null,"fine":[]}
{"t":"9999-12-31T23:59:59.999999","fine":[null,"1969-12-31T23:59:59.999999999"]}
`
	if _, got, err := rereadParquet(small(t, "int96.parquet")); err != nil || got != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func footerOf(t testing.TB, file []byte) (footer format.FileMetaData) {
	end := len(file) - 8
	if err := thrift.Unmarshal(new(thrift.CompactProtocol), file[end-int(binary.LittleEndian.Uint32(file[end:])):end], &footer); err != nil {
		t.Fatal(err)
	}
	return footer
}

func withFooter(t testing.TB, pages []byte, footer format.FileMetaData) []byte {
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), &footer)
	if err != nil {
		t.Fatal(err)
	}
	return slices.Concat(pages, encoded, binary.LittleEndian.AppendUint32(nil, uint32(len(encoded))), []byte("PAR1"))
}

// dictionaryThenDeltas joins two files' pages as parquet-mr lays them out when a dictionary grows too large.
func dictionaryThenDeltas(t testing.TB) []byte {
	first, second := small(t, "fixed-dictionary.parquet"), small(t, "fixed-delta.parquet")
	footer, later := footerOf(t, first), footerOf(t, second)
	pages := []byte("PAR1")
	for i := range footer.RowGroups[0].Columns {
		chunk, more := &footer.RowGroups[0].Columns[i].MetaData, later.RowGroups[0].Columns[i].MetaData
		start := int64(len(pages))
		pages = append(pages, first[chunk.DictionaryPageOffset:][:chunk.TotalCompressedSize]...)
		pages = append(pages, second[more.DataPageOffset:][:more.TotalCompressedSize]...)
		chunk.DataPageOffset += start - chunk.DictionaryPageOffset
		chunk.DictionaryPageOffset = start
		chunk.TotalCompressedSize += more.TotalCompressedSize
		chunk.NumValues += more.NumValues
		chunk.Encoding = append(chunk.Encoding, format.DeltaByteArray)
	}
	footer.RowGroups[0].NumRows += later.NumRows
	footer.RowGroups = append(footer.RowGroups, footer.RowGroups[0])
	footer.NumRows = 2 * footer.RowGroups[0].NumRows
	return withFooter(t, pages, footer)
}

func TestAFixedWidthDictionaryMayFallBackToDeltas(t *testing.T) {
	const group = `{"u":"01010101-0101-0101-0101-010101010101","price":null}
{"u":null,"price":-1.25}
{"u":"02020202-0202-0202-0202-020202020202","price":null}
{"u":null,"price":3.50}
`
	if _, got, err := rereadParquet(dictionaryThenDeltas(t)); err != nil || got != group+group {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestSoundParquetIsNotCalledDamaged(t *testing.T) {
	file := small(t, "fixed-delta.parquet")
	for cause, change := range map[string]func(*format.FileMetaData){
		"encrypted": func(f *format.FileMetaData) { f.EncryptionAlgorithm.Value = &format.AesGcmV1{} },
		"summary":   func(f *format.FileMetaData) { f.RowGroups[0].Columns[0].FilePath = "part-0.parquet" },
		"LZO":       func(f *format.FileMetaData) { f.RowGroups[0].Columns[0].MetaData.Codec = format.LZO },
	} {
		footer := footerOf(t, file)
		change(&footer)
		_, _, err := rereadParquet(withFooter(t, file, footer))
		if err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), "not supported") {
			t.Errorf("%s: %v", cause, err)
		}
	}
}

func TestSparseVectorsAreFilledIn(t *testing.T) {
	vectors := func(index int32) Column {
		return NewStructs("features",
			NewNumbers("type", []int32{1, 0, 0}),
			NewNumbers("size", []int32{0, 3, 3}).WithNulls([]bool{false, true, true}),
			NewNumberLists("indices", [][]int32{nil, {0, index}, nil}),
			NewNumberLists("values", [][]float64{{1, 2, 3}, {4, 5}, nil}))
	}
	if m, err := vectors(2).Vectors(); err != nil || !slices.Equal(m.Floats, []float32{1, 2, 3, 4, 0, 5, 0, 0, 0}) {
		t.Errorf("got %v, %v", m, err)
	}
	if m, err := vectors(3).Vectors(); err == nil {
		t.Errorf("an index past the size gave %v", m)
	}
}

// useAll does with a table what stages do. Only a panic matters.
func useAll(table Table, err error) {
	if err != nil {
		return
	}
	for batch, err := range table.Batches {
		if err != nil {
			return
		}
		batch = batch.Take([]int{batch.Rows() - 1, -1, 0})
		for _, c := range batch.Columns() {
			_, _ = c.Vectors()
			_, _, _ = c.Bags()
		}
		for _, format := range Formats {
			_ = Write(io.Discard, format, Of(table.Meta, batch))
		}
	}
}

func sectionOf(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

// typedFiles returns fuzzing seeds with many types.
func typedFiles(t testing.TB, extension string) (all [][]byte) {
	ours, _ := filepath.Glob("testdata/small/*" + extension)
	users, _ := filepath.Glob("../../e2e/testdata/typed/*" + extension)
	for _, path := range append(ours, users...) {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, data)
	}
	return all
}
