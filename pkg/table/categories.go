package table

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/arrow/memory"
)

// categories says that a column was read from a dictionary, as pandas and polars keep categorical
// ones. Stages see plain values, and the writers of Arrow and Parquet make a dictionary again.
type categories struct {
	*categoryType
	// listed is the batch's dictionary, whose order and unused values belong to the type. It may be nil.
	listed arrow.Array
}

// categoryType is shared by the batches of a table.
type categoryType struct {
	index     arrow.DataType
	isOrdered bool
	// metadata is the field's, by which polars tells an Enum.
	metadata arrow.Metadata
}

// categoriesOf returns nil for a field without a dictionary. If there may be several, their union
// may need wider indices.
func categoriesOf(field arrow.Field, hasOneDictionary bool) *categories {
	t, ok := field.Type.(*arrow.DictionaryType)
	if !ok || t.ValueType.ID() == arrow.NULL || isNested(t.ValueType) || field.Metadata.FindKey(ipc.ExtensionTypeKeyName) >= 0 {
		return nil
	}
	c := &categories{categoryType: &categoryType{t.IndexType, t.Ordered, field.Metadata}}
	if hasOneDictionary {
		return c
	}
	return c.joined(c)
}

// joined describes a column that has the rows of two. It is nil unless they agree.
func (c *categories) joined(other *categories) *categories {
	if c == nil || other == nil || c.isOrdered != other.isOrdered || !c.metadata.Equal(other.metadata) {
		return nil
	}
	wide := *c.categoryType
	if c.index.(arrow.FixedWidthDataType).BitWidth() < 32 {
		wide.index = arrow.PrimitiveTypes.Int32
	}
	return &categories{&wide, c.listed}
}

// followedBy is joined for two batches. Those of one table keep their type, and its first dictionary.
func (c *categories) followedBy(next *categories) *categories {
	switch {
	case c == nil || next == nil || c.categoryType != next.categoryType:
		return c.joined(next)
	case c.listed == nil:
		return next
	default:
		return c
	}
}

// listing returns c for the batch that was read as data, and has the type t.
func (c *categories) listing(data arrow.Array, t arrow.DataType) *categories {
	const few = 1 << 12 // more would swell each small batch and each file of a split
	d, ok := data.(*array.Dictionary)
	if c == nil || !ok || !c.isOrdered && d.Dictionary().Len() > few {
		return c
	}
	listed := *c
	listed.listed, _ = retype(d.Dictionary(), t) // the column's own conversion reports an error
	return &listed
}

// listingAs returns c with the dictionary of a batch that had other.
func (c *categories) listingAs(other *categories) *categories {
	if c == nil || other == nil {
		return c
	}
	return &categories{c.categoryType, other.listed}
}

// dictionary gives each value of a column a code, in the order in which they were listed or met.
type dictionary struct {
	*categoryType
	codes  map[string]int64
	values arrow.Array
}

// dictionaries has an entry for each column of a table, which is nil for a plain one.
type dictionaries []*dictionary

// newDictionaries returns nil if all columns are plain.
func newDictionaries(schema Batch) dictionaries {
	var all dictionaries
	for i, c := range schema.columns {
		if c.categories == nil {
			continue
		}
		if all == nil {
			all = make(dictionaries, len(schema.columns))
		}
		all[i] = &dictionary{c.categories.categoryType, map[string]int64{}, nulls(c.data.DataType(), 0)}
	}
	return all
}

// record is Batch.record with codes for values. The dictionaries grow by what is new.
func (all dictionaries) record(b Batch, metadata *arrow.Metadata) (arrow.Record, error) {
	plain := b.record(metadata)
	fields := plain.Schema().Fields()
	arrays := slices.Clone(plain.Columns())
	for i, d := range all {
		if d == nil {
			continue
		}
		var err error
		arrays[i], err = d.encode(b.columns[i])
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", fields[i].Name, err)
		}
		fields[i].Type = arrays[i].DataType()
		fields[i].Metadata = d.metadata
	}
	return array.NewRecord(arrow.NewSchema(fields, metadata), arrays, plain.NumRows()), nil
}

// emptyRecord is the schema that record keeps to.
func (b Batch) emptyRecord(metadata *arrow.Metadata) arrow.Record {
	record, _ := newDictionaries(b).record(b.Take(nil), metadata) // without values, none is too many
	return record
}

func (d *dictionary) encode(c Column) (arrow.Array, error) {
	if c.categories != nil && c.categories.listed != nil && arrow.TypeEqual(c.categories.listed.DataType(), c.data.DataType()) {
		if _, err := d.add(c.categories.listed); err != nil {
			return nil, err
		}
	}
	codes, err := d.add(c.data)
	if err != nil {
		return nil, err
	}
	width := d.index.(arrow.FixedWidthDataType).Bytes()
	bits := 8 * width
	if arrow.IsSignedInteger(d.index.ID()) {
		bits--
	}
	if max(0, len(d.codes)-1)>>bits > 0 {
		return nil, fmt.Errorf("it has more categories than its indices of %s can number", d.index)
	}
	var packed []byte
	for i, code := range codes {
		packed = binary.LittleEndian.AppendUint64(packed, uint64(code))[:(i+1)*width]
	}
	indices := newColumn("", d.index, len(codes), []*memory.Buffer{bufferOf(packed)}).WithNulls(presence(c.data))
	t := &arrow.DictionaryType{IndexType: d.index, ValueType: d.values.DataType(), Ordered: d.isOrdered}
	return array.NewDictionaryArray(t, indices.data, d.values), nil
}

// add returns the code of each value, and 0 for a null.
func (d *dictionary) add(values arrow.Array) (codes []int64, err error) {
	codes = make([]int64, values.Len())
	var fresh []int
	for row := range codes {
		if values.IsNull(row) {
			continue
		}
		key := scalarText(values, row)
		code, known := d.codes[key]
		if !known {
			code = int64(len(d.codes))
			d.codes[strings.Clone(key)] = code
			fresh = append(fresh, row)
		}
		codes[row] = code
	}
	if fresh != nil {
		d.values, err = concatenate([]arrow.Array{d.values, take(values, fresh)})
	}
	return codes, err
}
