package table_test

import (
	"bytes"
	"fmt"
	"log"
	"os"

	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

func ExampleWrite() {
	rows := table.NewBatch(
		table.NewStrings(table.ID, []string{"a", "b"}),
		table.NewVectors(table.Vector, vec.Matrix{Dim: 2, Floats: []float32{1, 2, 3, 4.5}}),
	)
	if err := table.Write(os.Stdout, table.JSONLines, table.Of(table.Meta{}, rows)); err != nil {
		log.Fatal(err)
	}
	// Output:
	// {"id":"a","vector":[1.0,2.0]}
	// {"id":"b","vector":[3.0,4.5]}
}

// A table is read a batch at a time, and a column as whichever type of number the reader wants.
func ExampleReadArrow() {
	var file bytes.Buffer
	rows := table.NewBatch(table.NewNumbers("count", []int64{3, 5}))
	if err := table.Write(&file, table.Arrow, table.Of(table.Meta{}, rows)); err != nil {
		log.Fatal(err)
	}

	t, err := table.ReadArrow("counts.arrow", &file)
	if err != nil {
		log.Fatal(err)
	}
	for batch, err := range t.Batches {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(table.Numbers[float32](batch.Column("count")))
		fmt.Println(table.Numbers[float32](batch.Column("price")))
	}
	// Output:
	// [3 5] <nil>
	// [] counts.arrow: column "price" is missing
}
