package sift_test

import (
	"fmt"
	"log"
	"os"

	"gossipdex/pkg/picture"
	"gossipdex/pkg/sift"
)

// Describe a photo by its 50 strongest keypoints.
func Example() {
	file, err := os.ReadFile("../picture/testdata/plain.jpg")
	if err != nil {
		log.Fatal(err)
	}
	gray, err := picture.Decode(file, 1024)
	if err != nil {
		log.Fatal(err)
	}
	options := sift.DefaultOptions()
	options.MaxFeatures = 50
	extractor, err := sift.NewExtractor(options) // one for each goroutine
	if err != nil {
		log.Fatal(err)
	}
	features := extractor.Extract(gray)
	fmt.Printf("%d keypoints, each with %d bytes\n", len(features.Keypoints), features.Descriptors.Dim)
	// Output: 50 keypoints, each with 128 bytes
}
