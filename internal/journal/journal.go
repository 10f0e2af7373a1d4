// Package journal keeps the changes to a table on disk as they are made, so that work which is
// interrupted need not be done again. A journal is a folder of numbered Arrow files, each of which
// appears whole. It takes one writer at a time.
package journal

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"gossipdex/internal/files"
	"gossipdex/pkg/table"
)

const extension = ".arrow"

func partPath(folder string, number int) string {
	return filepath.Join(folder, fmt.Sprintf("%09d%s", number, extension))
}

// partNumbers lists a journal's files, oldest first. A folder that does not exist has none.
func partNumbers(folder string) (numbers []int, err error) {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		number, err := strconv.Atoi(strings.TrimSuffix(entry.Name(), extension))
		if err == nil && filepath.Base(partPath(folder, number)) == entry.Name() {
			numbers = append(numbers, number)
		}
	}
	return numbers, files.WithPath(folder, err)
}

// Append stores each batch of t as it comes. The folder is made with the first row.
func Append(folder string, t table.Table) error {
	numbers, err := partNumbers(folder)
	if err != nil {
		return err
	}
	last := 0
	if len(numbers) > 0 {
		last = numbers[len(numbers)-1]
	}
	for b, err := range t.Batches {
		if err != nil {
			return err
		}
		if b.Rows() == 0 {
			continue
		}
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return files.WithPath(folder, err)
		}
		last++
		err := files.Write(partPath(folder, last), func(out io.Writer) error {
			return table.Write(out, table.Arrow, table.Of(t.Meta, b))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Parts gives a table for each file of a journal, oldest first. They may be thousands, so each
// keeps its file open only while its batches are read, and can be read again.
func Parts(folder string) ([]table.Table, error) {
	numbers, err := partNumbers(folder)
	if err != nil {
		return nil, err
	}
	parts := make([]table.Table, len(numbers))
	for i, number := range numbers {
		path := partPath(folder, number)
		if err := use(path, func(t table.Table) { parts[i] = t }); err != nil {
			return nil, err
		}
		parts[i].Batches = func(yield func(table.Batch, error) bool) {
			if err := use(path, func(t table.Table) { t.Batches(yield) }); err != nil {
				yield(table.Batch{}, err)
			}
		}
	}
	return parts, nil
}

func use(path string, read func(table.Table)) error {
	file, err := os.Open(path)
	if err != nil {
		return files.WithPath(path, err)
	}
	defer file.Close()
	t, err := table.ReadArrow(path, file)
	if err == nil {
		read(t)
	}
	return err
}
