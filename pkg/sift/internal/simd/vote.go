package simd

// Bearings is the number of bins in a histogram of directions.
const Bearings = 32

// phases is the number of angles in a bin.
const phases = Turn / Bearings

// voter is a gradient of a patch and the weight of its vote.
type voter struct {
	index  uint32
	weight float32
}

// bumps holds a vote's spread over the bins, for each place of its angle within a bin. Each goes round twice, so that
// any turn of it is a run of memory.
type bumps [phases][2 * Bearings]float32

// Ballot says how a patch's gradients vote for directions.
type Ballot struct {
	voters  []voter // in pairs
	bumps   bumps
	indices int // every voter's index is below this
}

// NewBallot weighs the gradient in column x and row y of a patch by weight(x, y), and spreads its vote over a bin by
// spread(the distance from its angle, in bins).
func NewBallot(patch *Patch, weight func(x, y int) float32, spread func(bins float64) float32) *Ballot {
	b, n := &Ballot{indices: len(patch.Magnitudes)}, patch.Side-2
	for i := range n * n {
		if w := weight(i%n, i/n); w != 0 {
			b.voters = append(b.voters, voter{uint32(i/n*patch.Side + i%n), w})
		}
	}
	for len(b.voters) == 0 || len(b.voters)%2 != 0 {
		b.voters = append(b.voters, voter{})
	}
	for phase := range b.bumps {
		for i := range b.bumps[phase] {
			away := (i*phases - phase + Turn) % Turn
			b.bumps[phase][i] = spread(float64(min(away, Turn-away)) / phases)
		}
	}
	return b
}

// Vote sets dst to the histogram of a patch's directions. Bin i is centred on the angle i·Turn/Bearings.
func (k *Kernels) Vote(dst *[Bearings]float32, patch *Patch, ballot *Ballot) {
	k.vote(dst, patch.Magnitudes[:ballot.indices], patch.Angles[:ballot.indices], ballot.voters, &ballot.bumps)
}

func voteGo(dst *[Bearings]float32, magnitudes []float32, angles []int32, voters []voter, spread *bumps) {
	var votes [Turn]float32
	for _, v := range voters {
		votes[uint8(angles[v.index])] += v.weight * magnitudes[v.index]
	}
	*dst = [Bearings]float32{}
	for angle, vote := range &votes {
		if vote != 0 {
			for bin, share := range (*[Bearings]float32)(spread[angle%phases][Bearings-angle/phases:]) {
				dst[bin] += vote * share
			}
		}
	}
}
