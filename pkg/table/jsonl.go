package table

import (
	"encoding/json"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
)

func newJSONLinesWriter(out io.Writer, meta Meta, schema Batch) (Writer, error) {
	stated := stateSimilarity(meta, schema)
	complete := func(b Batch) Batch { return stated(meta.Numerals.asJSON(b)) }
	return &lineWriter{out: out, complete: complete, appendRow: appendJSONRow}, nil
}

func appendJSONRow(dst []byte, b Batch, row int) []byte {
	dst = append(dst, '{')
	for i, c := range b.columns {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendJSONString(dst, c.name)
		dst = append(dst, ':')
		dst = appendJSON(dst, c.data, row)
	}
	return append(dst, '}')
}

func appendJSON(dst []byte, data arrow.Array, row int) []byte {
	if (Column{data: data}).IsNull(row) {
		return append(dst, "null"...)
	}
	switch data := data.(type) {
	case *extensionArray:
		return appendExtensionJSON(dst, data, row)
	case *array.Boolean:
		return strconv.AppendBool(dst, data.Value(row))
	case array.ListLike:
		start, end := data.ValueOffsets(row)
		dst = append(dst, '[')
		for i := start; i < end; i++ {
			if i > start {
				dst = append(dst, ',')
			}
			dst = appendJSON(dst, data.ListValues(), int(i))
		}
		return append(dst, ']')
	case *array.Struct:
		return appendJSONRow(dst, fieldsOf(data), row)
	}
	if !isNumber(data.DataType()) {
		return appendJSONString(dst, scalarText(data, row))
	}
	extended := appendNumber(dst, data, row)
	if last := extended[len(extended)-1]; last == 'N' || last == 'f' { // JSON has no NaN or Inf
		return append(dst, "null"...)
	}
	return extended
}

func appendExtensionJSON(dst []byte, data *extensionArray, row int) []byte {
	switch e := data.extension(); {
	case e.isJSON():
		return appendRawJSON(dst, data.ValueStr(row))
	case e.isUUID():
		return appendJSONString(dst, data.ValueStr(row))
	case e.isBool():
		return append(dst, data.ValueStr(row)...)
	case e.matrix.rows > 0:
		return appendJSON(dst, array.NewSlice(data, int64(row), int64(row+1)).(*extensionArray).unwrap(), 0)
	default:
		return appendJSON(dst, data.Storage(), row)
	}
}

// appendRawJSON keeps a value on one line. Text that only claims to be JSON becomes a string.
func appendRawJSON(dst []byte, raw string) []byte {
	if !json.Valid([]byte(raw)) {
		return appendJSONString(dst, raw)
	}
	return append(dst, lineBreaks.Replace(raw)...)
}

var lineBreaks = strings.NewReplacer("\n", " ", "\r", " ")

func appendJSONString(dst []byte, s string) []byte {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' || r == utf8.RuneError }) {
		return append(append(append(dst, '"'), s...), '"')
	}
	quoted, _ := json.Marshal(s) // cannot fail for a string
	return append(dst, quoted...)
}
