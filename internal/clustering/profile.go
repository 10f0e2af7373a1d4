package clustering

// Trait is what one column is like in one cluster.
type Trait struct {
	// Commonest is the category that most of the cluster has, and Value the one that most sets it apart.
	// Both are empty for a column of numbers.
	Commonest, Value string
	// Within and Overall are the means of the cluster and of all vectors, or the shares that have Value.
	// Within is NaN where the cluster has no value.
	Within, Overall float64
	// Effect is the size of their difference: Glass's Δ for numbers, which counts standard deviations of
	// the whole, and Cohen's h for shares. On either scale 0.2 is small, and 0.8 large.
	Effect float64
}

// Members lists, for each word that has any vectors in a batch, the rows of their cells.
type Members []Cluster

// Cluster is one word's part of Members. A row stands once for each of its vectors.
type Cluster struct {
	Word int
	Rows []int32
}

// MembersOf sorts vectors by their words, which are below k. Row i has those from offsets[i] up to offsets[i+1].
func MembersOf(words []int32, offsets []int, k int) (members Members) {
	byWord := make([][]int32, k)
	for row := range len(offsets) - 1 {
		for _, word := range words[offsets[row]:offsets[row+1]] {
			byWord[word] = append(byWord[word], int32(row))
		}
	}
	for word, rows := range byWord {
		if len(rows) > 0 {
			members = append(members, Cluster{word, rows})
		}
	}
	return members
}
