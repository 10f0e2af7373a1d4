package fcindex

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"gossipdex/pkg/table"
)

func build(t *testing.T, documents, nodes int) *Index {
	t.Helper()
	ids, words := make([]int64, documents), make([][]string, documents)
	for i := range ids {
		ids[i], words[i] = int64(i), []string{fmt.Sprint("Word", i%7), fmt.Sprint("other", i%1000)}
	}
	settings := DefaultSettings
	settings.Nodes = nodes
	rows := table.NewBatch(table.NewNumbers(table.ID, ids), table.NewStringLists(table.Keywords, words))
	index, err := Build(table.Of(table.Meta{IDColumn: table.ID}, rows), settings, func(int) {})
	if err != nil {
		t.Fatal(err)
	}
	return index
}

func throughAFile(t *testing.T, written table.Table) (*Index, error) {
	t.Helper()
	var file bytes.Buffer
	if err := table.Write(&file, table.Arrow, written); err != nil {
		t.Fatal(err)
	}
	read, err := table.ReadArrow("index.arrow", &file)
	if err != nil {
		t.Fatal(err)
	}
	return Read(read)
}

func TestEveryNodeGetsItsHoldingsBack(t *testing.T) {
	const nodes = 40
	built := build(t, 2*batchDocuments+1, nodes)
	read, err := throughAFile(t, built.Table())
	if err != nil {
		t.Fatal(err)
	}
	for node := range nodes {
		if !reflect.DeepEqual(read.Network.Holdings(node), built.Network.Holdings(node)) {
			t.Errorf("node %d differs", node)
		}
	}
}

func TestAnAlteredIndexIsRefused(t *testing.T) {
	built := build(t, 100, 3)
	rows, err := built.Table().ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	check := func(meta table.Meta, rows table.Batch, want string) {
		t.Helper()
		_, err := throughAFile(t, table.Of(meta, rows))
		if err == nil || !strings.HasPrefix(err.Error(), "index.arrow: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for want, altered := range map[string]table.Batch{
		"2 nodes are stored, of 3":      rows.Slice(0, 2),
		"node 1 stands where node 0":    rows.Take([]int{1, 0, 2}),
		`"fragments" is missing`:        rows.Without(fragmentsColumn),
		"not structs":                   rows.With(rows.Column(stampsColumn).Named(documentsColumn)),
		"0 stamps for":                  rows.With(table.NewNumberLists(stampsColumn, make([][]uint64, 3))),
		"belongs on node":               rows.With(rows.Column(fragmentsColumn).Take([]int{1, 2, 0})),
		"not those of the publications": rows.With(rows.Column(fragmentsColumn).Take([]int{-1, -1, -1})),
	} {
		check(built.Meta(), altered, want)
	}
	for want, change := range map[string][2]string{
		"index version is 2":  {`"version":1`, `"version":2`},
		`its scheme is "new"`: {`"paper"`, `"new"`},
		"a chunk has":         {`"chunk_bits":8`, `"chunk_bits":0`},
		"damaged index":       {`"hashes":4`, `"hashes":5`},
		"its settings":        {`"nodes":3`, `"nodes":"3"`},
		`"name" is missing`:   {`"id_column":"id"`, `"id_column":"name"`},
	} {
		meta := built.Meta()
		meta.Details = bytes.Replace(meta.Details, []byte(change[0]), []byte(change[1]), 1)
		check(meta, rows, want)
	}
}
