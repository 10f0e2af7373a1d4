package duplicates

import (
	"crypto/sha256"

	"gossipdex/internal/parallel"
	"gossipdex/internal/stage/extract"
	"gossipdex/pkg/picture"
)

// separateLookalikes leaves files with one picture only if all their pixels are the same, as users delete by that.
// Decoding in full takes long, so it is done only for the contents that look alike when shrunk.
func (r *reader) separateLookalikes() {
	var doubtful []*content
	for _, alike := range r.lookalikes {
		if len(alike) > 1 {
			doubtful = append(doubtful, alike...)
		}
	}
	sums := make([]checksum, len(doubtful))
	parallel.For(len(doubtful), func(_, i int) { sums[i] = doubtful[i].pixelSum() })
	pictures := map[checksum]int{}
	for i, c := range doubtful {
		number, isSeen := pictures[sums[i]]
		switch {
		case isSeen:
			c.picture = number
		case c != r.lookalikes[c.picture][0]:
			r.sketches = append(r.sketches, r.sketches[c.picture])
			c.picture = len(r.sketches) - 1
		}
		pictures[sums[i]] = c.picture
	}
}

// pixelSum reads the file again. If that has changed or fails, the sum is one that no other content has.
func (c *content) pixelSum() checksum {
	data, err := c.source.Read(extract.MaxFileBytes)
	if err != nil || sha256.Sum256(data) != c.fileSum {
		return c.fileSum
	}
	sum, err := picture.Digest(data)
	if err != nil {
		return c.fileSum
	}
	return sum
}
