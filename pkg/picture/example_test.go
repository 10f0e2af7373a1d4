package picture_test

import (
	"fmt"
	"log"
	"os"

	"gossipdex/pkg/picture"
)

func ExampleDecode() {
	file, err := os.ReadFile("testdata/exif-rotated.jpg") // stored on its side
	if err != nil {
		log.Fatal(err)
	}
	gray, err := picture.Decode(file, 160)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d × %d, shrunk from %d × %d\n", gray.Width, gray.Height, gray.OriginalWidth, gray.OriginalHeight)
	// Output: 160 × 120, shrunk from 320 × 240
}
