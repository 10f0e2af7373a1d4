package kmeans

import (
	"sort"

	"gossipdex/pkg/vec"
)

// CountDistinct returns the number of distinct vectors, or limit if there are more.
func CountDistinct(data vec.Blocks, limit int) int {
	if CheckDistinct(data, limit) == nil {
		return limit
	}
	return sort.Search(limit, func(n int) bool { return CheckDistinct(data, n+1) != nil })
}
