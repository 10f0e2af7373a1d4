package fcindex

import (
	"fmt"
	"io"
	"testing"

	"gossipdex/datasets/descriptions"
	"gossipdex/pkg/table"
)

func BenchmarkBuild(b *testing.B) {
	settings := DefaultSettings
	settings.Nodes = 10_000
	for _, documents := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(documents), func(b *testing.B) {
			zipf := descriptions.Zipf{Documents: documents, Vocabulary: documents, Exponent: 1.1, Lengths: descriptions.Lengths{Fewest: 2, Most: 20}}
			rows := must(zipf.Table().ReadAll())
			for b.Loop() {
				draft := must(Build(table.Of(table.Meta{IDColumn: table.ID}, rows), settings, func(int) {}))
				if err := table.WriteSeekable(io.Discard, must(draft.Table())); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
