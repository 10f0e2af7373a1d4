package kmeans_test

import (
	"fmt"
	"log"

	"gossipdex/pkg/kmeans"
)

func ExampleCluster() {
	points := [][]float32{{0, 0}, {10, 10}, {2, 0}, {12, 10}}
	clusters, err := kmeans.Cluster(points, 2)
	if err != nil {
		log.Fatal(err)
	}
	for i, point := range points {
		fmt.Println(point, "is near", clusters.Centroids[clusters.Labels[i]])
	}
	fmt.Println("inertia:", clusters.Inertia)
	// Output:
	// [0 0] is near [1 0]
	// [10 10] is near [11 10]
	// [2 0] is near [1 0]
	// [12 10] is near [11 10]
	// inertia: 4
}
