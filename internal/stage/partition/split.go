package partition

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"gossipdex/internal/files"
	"gossipdex/internal/parallel"
	"gossipdex/pkg/table"
)

// Folder is where Split writes.
type Folder struct {
	Path   string
	Nodes  int
	Format table.Format
	// Create starts one file.
	Create func(path string) (*files.Output, error)
}

func (f Folder) fileName(node int) string {
	return fmt.Sprintf("node-%0*d%s", len(fmt.Sprint(f.Nodes-1)), node, f.Format.Extension())
}

// Split writes a dealt table as one file a node, empty nodes included. No file appears unless the
// whole table was read.
func Split(t table.Table, folder Folder) error {
	if err := folder.prepare(); err != nil {
		return err
	}
	outputs := make([]*files.Output, folder.Nodes)
	writers := make([]table.Writer, folder.Nodes)
	for node := range outputs {
		out, err := folder.Create(filepath.Join(folder.Path, folder.fileName(node)))
		if err != nil {
			return err
		}
		defer out.Discard()
		outputs[node] = out
		writers[node], err = table.NewWriter(out, folder.Format, t.Meta, t.Schema)
		if err != nil {
			return err
		}
	}
	prepare := func(b table.Batch) ([]func() error, error) { return prepareShards(b, writers) }
	for writes, err := range parallel.Map(t.Batches, parallel.Workers(), prepare) {
		if err != nil {
			return err
		}
		for _, write := range writes {
			if err := write(); err != nil {
				return err
			}
		}
	}
	for _, w := range writers {
		if err := w.Close(); err != nil {
			return err
		}
	}
	// Each commit waits for the disk, and a file system serves many waiters with one flush.
	var commits errgroup.Group
	commits.SetLimit(64)
	for _, out := range outputs {
		commits.Go(out.Commit)
	}
	return commits.Wait()
}

// prepare makes the folder. It refuses shards of another split, which a later node-* would mix in.
func (f Folder) prepare() error {
	if err := os.MkdirAll(f.Path, 0o777); err != nil {
		return files.WithPath(f.Path, err)
	}
	entries, err := os.ReadDir(f.Path)
	shard := regexp.MustCompile(`^node-(\d+)\.`)
	for _, entry := range entries {
		if match := shard.FindStringSubmatch(entry.Name()); match != nil {
			if node, _ := strconv.Atoi(match[1]); node >= f.Nodes || entry.Name() != f.fileName(node) {
				return fmt.Errorf("%s: it holds %s from another split; remove those files or choose another folder", f.Path, entry.Name())
			}
		}
	}
	return files.WithPath(f.Path, err)
}

func prepareShards(b table.Batch, writers []table.Writer) (commits []func() error, err error) {
	nodes, err := table.Numbers[uint32](b.Column(table.Node))
	if err != nil {
		return nil, err
	}
	rows := map[uint32][]int{}
	for row, node := range nodes {
		rows[node] = append(rows[node], row)
	}
	for _, node := range slices.Sorted(maps.Keys(rows)) {
		commit, err := writers[node].Prepare(b.Take(rows[node]))
		if err != nil {
			return nil, err
		}
		commits = append(commits, commit)
	}
	return commits, nil
}
