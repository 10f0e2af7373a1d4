package ingest_test

import (
	"fmt"
	"log"
	"strings"

	"gossipdex/pkg/ingest"
)

// The same steps read Arrow, Parquet, JSON Lines, .npy and .fvecs files.
func Example() {
	stdin := strings.NewReader("id;width;height\nrose;1,5;2\ntulip;3;4,25\n")
	t, err := ingest.Open([]string{ingest.Stdin}, stdin, ingest.Options{})
	if err != nil {
		log.Fatal(err)
	}
	layout, err := ingest.FindVectors(t, ingest.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(layout.Columns)
	for batch, err := range t.Batches {
		if err != nil {
			log.Fatal(err)
		}
		ids, err := ingest.IDs(t, batch)
		if err != nil {
			log.Fatal(err)
		}
		vectors, err := layout.Read(batch)
		if err != nil {
			log.Fatal(err)
		}
		for row, id := range ids {
			fmt.Println(id, vectors.Of(row).Floats)
		}
	}
	// Output:
	// [width height]
	// rose [1.5 2]
	// tulip [3 4.25]
}
