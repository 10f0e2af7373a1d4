package table

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"
)

// Kind says what a table's rows are. It is empty for tables that other programs wrote.
type Kind string

// The kinds of table.
const (
	KindBags        Kind = "bags"
	KindVectors     Kind = "vectors"
	KindCodebook    Kind = "codebook"
	KindAssignments Kind = "assignments"
	KindDocuments   Kind = "documents"
	KindQueries     Kind = "queries"
	KindIndex       Kind = "index"
	KindInverted    Kind = "inverted file"
	KindVectorIndex Kind = "vector index"
	KindResults     Kind = "results"
	KindTrace       Kind = "trace"
	KindFigures     Kind = "figures"
)

// IsIndex reports whether a table's rows are the blocks of an index, and none of a user's.
func (k Kind) IsIndex() bool { return k == KindIndex || k == KindInverted || k == KindVectorIndex }

// FormatVersion is the version of the tables that this build writes, and the newest that it reads.
const FormatVersion = 1

// Meta describes a table. It travels in Arrow's schema metadata, and never holds a path.
type Meta struct {
	Kind Kind
	// IDColumn is the column that names the rows, where that is known.
	IDColumn string
	// TextColumns hold free text, whose words are keywords.
	TextColumns []string
	// Index lists the columns that were the index of a data frame, and so are no coordinates.
	Index []string
	// LostIndex names an index that was stored as a range which does not fit the rows. It is never written.
	LostIndex string
	// Stages are the commands that led to the table, oldest first, those of its models included.
	Stages []Stage
	// Nodes is how many nodes the rows were dealt to, of which some may have got none; 0 if not known.
	Nodes uint32
	Space Space
	// Similarity names the metric by which the table's vectors are compared.
	Similarity string
	Numerals   Numerals
	// Details is a JSON value that belongs to the kind, such as the costs of training a codebook.
	Details json.RawMessage
}

// Stage is one command and the settings that shaped its output.
type Stage struct {
	Command  string         `json:"command"`
	Settings map[string]any `json:"settings"`
}

// After returns m with more stages, leaving out any that it already lists.
func (m Meta) After(stages ...Stage) Meta {
	earlier := m.Stages
	m.Stages = slices.Clip(earlier)
	for _, stage := range stages {
		if !slices.ContainsFunc(earlier, func(s Stage) bool { return reflect.DeepEqual(s, stage) }) {
			m.Stages = append(m.Stages, stage)
		}
	}
	return m
}

// Settings merges the settings of all stages. Where two share a name, the later stands.
func (m Meta) Settings() map[string]any {
	all := map[string]any{}
	for _, stage := range m.Stages {
		maps.Copy(all, stage.Settings)
	}
	return all
}

const metaPrefix = "gossipdex."

// fields maps each metadata key to where its value lives: a string as it is, all else as JSON.
func (m *Meta) fields() map[string]any {
	return map[string]any{
		"kind": (*string)(&m.Kind), "id_column": &m.IDColumn, "settings": &m.Stages, "similarity": &m.Similarity,
		"descriptor": &m.Space.Descriptor, "fingerprint": &m.Space.Fingerprint, "columns": &m.Space.Columns,
		"index": &m.Index, "nodes": &m.Nodes, "details": &m.Details, "numerals": &m.Numerals, "text_columns": &m.TextColumns,
	}
}

func (m Meta) toArrow() (arrow.Metadata, error) {
	pairs := map[string]string{metaPrefix + "version": strconv.Itoa(FormatVersion)}
	for key, field := range m.fields() {
		if value := reflect.ValueOf(field).Elem(); value.IsZero() || value.Kind() == reflect.Slice && value.Len() == 0 {
			continue
		}
		if text, ok := field.(*string); ok {
			pairs[metaPrefix+key] = *text
			continue
		}
		encoded, err := json.Marshal(field)
		if err != nil {
			return arrow.Metadata{}, err
		}
		pairs[metaPrefix+key] = string(encoded)
	}
	return arrow.MetadataFrom(pairs), nil
}

func metaFromArrow(pairs arrow.Metadata) (Meta, error) {
	if stated, ok := pairs.GetValue(metaPrefix + "version"); ok {
		if version, err := strconv.Atoi(stated); err != nil || version > FormatVersion {
			return Meta{}, fmt.Errorf("its format version is %q, and this build reads up to %d", stated, FormatVersion)
		}
	}
	var m Meta
	for key, field := range m.fields() {
		value, ok := pairs.GetValue(metaPrefix + key)
		if !ok {
			continue
		}
		if text, ok := field.(*string); ok {
			*text = value
			continue
		}
		decoder := json.NewDecoder(strings.NewReader(value))
		decoder.UseNumber() // a seed needs all 64 bits
		if err := decoder.Decode(field); err != nil {
			return Meta{}, fmt.Errorf("damaged metadata: %w", err)
		}
	}
	return m, nil
}
