package parquetio

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	arrow15 "github.com/apache/arrow/go/v15/arrow"
	"github.com/parquet-go/parquet-go/format"

	"gossipdex/pkg/table/internal/arrowio"
)

// takeSavedSchema returns the fields of the writer's Arrow schema by name. It takes that schema out
// of the footer, as the library would parse it without bounds, and restores too little of it.
func takeSavedSchema(footer *format.FileMetaData) (map[string]arrow15.Field, error) {
	isSchema := func(pair format.KeyValue) bool { return pair.Key == schemaKey }
	at := slices.IndexFunc(footer.KeyValueMetadata, isSchema)
	if at < 0 {
		return nil, nil
	}
	encoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(footer.KeyValueMetadata[at].Value, "="))
	if err != nil {
		return nil, damaged("its Arrow schema: %w", err)
	}
	footer.KeyValueMetadata = slices.DeleteFunc(footer.KeyValueMetadata, isSchema)
	schema, err := arrowio.DecodeSchema(encoded)
	if err != nil {
		return nil, err
	}
	saved := map[string]arrow15.Field{}
	for _, field := range schema.Fields() {
		saved[field.Name] = field
	}
	return saved, nil
}

// keepDictionaries makes the library read as dictionaries the columns of text that were saved as such.
func keepDictionaries(footer *format.FileMetaData, saved map[string]arrow15.Field) (properties pqarrow.ArrowReadProperties) {
	isUnfit := func(e format.Encoding) bool { return e == format.DeltaByteArray || e == format.DeltaLengthByteArray }
	for i, column := range leaves(footer) {
		_, wasDictionary := saved[column.Name].Type.(*arrow15.DictionaryType)
		hindered := slices.ContainsFunc(footer.RowGroups, func(group format.RowGroup) bool {
			chunk := &group.Columns[i].MetaData
			return len(chunk.PathInSchema) > 1 || slices.ContainsFunc(chunk.Encoding, isUnfit)
		})
		properties.SetReadDict(i, wasDictionary && !hindered && column.Type.V == format.ByteArray)
	}
	return properties
}
