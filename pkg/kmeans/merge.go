package kmeans

import (
	"gossipdex/pkg/kernel"
)

// Reduce clusters the words of whole codebooks, weighted by their counts, into at most k. Words keep
// no index. The distortions must be about the means.
func Reduce(codebooks []Cells, k int) Cells {
	const passes = 5
	var all, reduced Cells
	for _, c := range codebooks {
		all = all.followedBy(c)
		reduced = MergeDown(reduced.followedBy(c), k)
	}
	if len(all.Count) <= k {
		return reduced
	}
	points := all.Means()
	nearest := make([]int32, len(all.Count))
	distances := make([]float32, len(all.Count))
	for range passes {
		words := reduced.Means()
		kernel.NewQuantizer(words).Nearest(points, nearest, distances)
		reduced = EmptyCells(words)
		for i, count := range all.Count {
			reduced.AddCell(int(nearest[i]), count, points.Row(i), all.Distortion[i]+count*float64(distances[i]))
		}
		reduced.Recentre(words)
	}
	return reduced
}

func (c Cells) followedBy(more Cells) Cells {
	return Cells{append(c.Count, more.Count...), append(c.Mean, more.Mean...), append(c.Distortion, more.Distortion...)}
}
