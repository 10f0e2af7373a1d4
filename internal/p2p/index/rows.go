package index

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gossipdex/internal/collection"
	"gossipdex/internal/stage/fcindex"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/table"
)

// rowsOf gives each document's other columns as a JSON object. As in fcquery's pairs, those are all
// but its signature, and but its id if that has the plain name.
func rowsOf(d fcindex.Documents) ([][]byte, error) {
	if len(d.IDs) == 0 {
		return nil, nil
	}
	rows := d.Rows
	if d.Signatures.Space.Dim > 0 {
		rows = rows.Without(table.Vector, collection.CellsColumn)
	}
	if strings.EqualFold(d.IDColumn, table.ID) {
		rows = rows.Without(d.IDColumn)
	}
	if len(rows.Columns()) == 0 {
		return make([][]byte, len(d.IDs)), nil
	}
	var lines bytes.Buffer
	err := table.Write(&lines, table.JSONLines, table.Of(table.Meta{}, rows))
	return bytes.Split(lines.Bytes(), []byte("\n")), err
}

// idsOf keeps ids as numbers if all were published so.
func idsOf(matches []match) table.Column {
	texts, numbers := make([]string, len(matches)), make([]int64, 0, len(matches))
	for i, m := range matches {
		texts[i] = m.ID
		if n, err := strconv.ParseInt(m.ID, 10, 64); m.isInteger && err == nil {
			numbers = append(numbers, n)
		}
	}
	if len(numbers) == len(texts) && len(texts) > 0 {
		return table.NewNumbers(table.ID, numbers)
	}
	return table.NewStrings(table.ID, texts)
}

// columnsOf fetches the other columns of what matched. They are null for a version that is being
// replaced just then.
func (c *Client) columnsOf(ctx context.Context, matches []match) ([]table.Column, error) {
	names := make([]Name, len(matches))
	for i, m := range matches {
		names[i] = m.Name
	}
	held, _, err := c.versions(ctx, names)
	if err != nil {
		return nil, err
	}
	var lines []byte
	hasColumns := false
	for i, m := range matches {
		row := []byte("{}")
		if at := slices.IndexFunc(held[i], func(p version) bool { return p.stamp == m.stamp && len(p.row) > 0 }); at >= 0 {
			row, hasColumns = held[i][at].row, true
		}
		lines = append(append(lines, row...), '\n')
	}
	if !hasColumns {
		return nil, nil
	}
	t, err := ingest.Read("matches.jsonl", bytes.NewReader(lines), ingest.Options{})
	if err != nil {
		return nil, err
	}
	rows, err := t.ReadAll()
	if err == nil && rows.Rows() != len(matches) {
		err = fmt.Errorf("a server sent %d rows for %d matches", rows.Rows(), len(matches))
	}
	return rows.Columns(), err
}
