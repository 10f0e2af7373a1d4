package ingest

import (
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"gossipdex/pkg/table"
)

// hiveNull is the value of a partition whose rows have none.
const hiveNull = "__HIVE_DEFAULT_PARTITION__"

// withPartitionKeys adds a column for each folder named key=value on a shard's path, unless the shard
// has that column itself. The values stay text, as 007 may be no number and a year is seldom a
// coordinate; only node and what --columns names are numbers.
func withPartitionKeys(t table.Table, name string, options Options) (_ table.Table, err error) {
	for part := range strings.SplitSeq(path.Dir(name), "/") {
		key, value, found := strings.Cut(part, "=")
		key = unescape(key)
		if !found || key == "" || t.Schema.Has(key) {
			continue
		}
		isKey := func(name string) bool { return strings.EqualFold(name, key) }
		column := partitionColumn(key, value, isKey(table.Node) || slices.ContainsFunc(options.Columns, isKey))
		t, err = t.Map(func(b table.Batch) (table.Batch, error) { return b.With(column.Take(make([]int, b.Rows()))), nil })
		if err != nil {
			return table.Table{}, err
		}
	}
	return t, nil
}

// partitionColumn has one row.
func partitionColumn(key, value string, wantsNumber bool) table.Column {
	if value == hiveNull {
		return table.NewNulls(key, 1)
	}
	value = unescape(value)
	if whole, err := strconv.ParseInt(value, 10, 64); wantsNumber && err == nil {
		return table.NewNumbers(key, []int64{whole})
	}
	if number, err := strconv.ParseFloat(value, 64); wantsNumber && err == nil {
		return table.NewNumbers(key, []float64{number})
	}
	return table.NewStrings(key, []string{value})
}

// unescape keeps text that was not escaped, such as 100%.
func unescape(text string) string {
	plain, err := url.PathUnescape(text)
	if err != nil || !utf8.ValidString(plain) {
		return text
	}
	return plain
}
