package arrowio

import (
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
)

// dictionaries are the dictionary batches in force, so that each record batch loads by itself.
type dictionaries struct {
	first  []message // one for each dictionary
	deltas []message // later additions to those
}

func (d *dictionaries) add(m message) (err error) {
	defer catchDamage(&err)
	m, err = plainBatch(m, 1)
	if err != nil {
		return err
	}
	header := func(m message) object { return root(m.header).child(messageHeader) }
	if header(m).GetBoolSlot(slot(dictionaryIsDelta), false) {
		d.deltas = append(d.deltas, m)
		return nil
	}
	id := func(m message) int64 { return header(m).GetInt64Slot(slot(dictionaryID), 0) }
	replaced := func(old message) bool { return id(old) == id(m) }
	d.first = append(slices.DeleteFunc(d.first, replaced), m)
	d.deltas = slices.DeleteFunc(d.deltas, replaced)
	return nil
}

// count is the number of fields of type T, at any depth.
func count[T arrow.DataType](fields []arrow.Field) int {
	n := 0
	for _, field := range fields {
		if _, matches := field.Type.(T); matches {
			n++
		} else if nested, ok := field.Type.(arrow.NestedType); ok {
			n += count[T](nested.Fields())
		}
	}
	return n
}
