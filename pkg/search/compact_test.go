package search

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gossipdex/pkg/wire"
)

// randomCompact is a stored signature with about half of 200 words.
func randomCompact(rng *rand.Rand) Sparse {
	s := Sparse{Unit: 1 + rng.Float32()}
	for word := range uint32(200) {
		if rng.IntN(2) == 0 {
			continue
		}
		s.Words = append(s.Words, word)
		s.Spots = append(s.Spots, Spot{uint8(rng.Uint32()), uint8(rng.Uint32()), uint8(16 + rng.IntN(8)), uint8(rng.IntN(angleSteps))})
		for range signBytes {
			s.Directions = append(s.Directions, uint8(rng.Uint32()))
		}
	}
	s.Weight = CompactWeight(len(s.Words), 20*rng.Float64())
	return s
}

func plainCompact(query, stored Sparse) float64 {
	var votes [8]float64
	for i, word := range query.Words {
		j := slices.Index(stored.Words, word)
		if j < 0 {
			continue
		}
		cos := 0.0
		for bit, b := range query.Directions[128*i:][:128] {
			sign := float64(stored.Directions[16*j+bit/8]>>(bit%8)&1)*2 - 1
			cos += (float64(b) - 128) / 127 * sign / math.Sqrt(128)
		}
		eighths := (float64(stored.Spots[j].Angle) - float64(query.Spots[i].Angle) + 64) / 8
		votes[int(math.Round(eighths))%8] += math.Pow(max(cos, 0), 2)
	}
	return slices.Max(votes[:]) * float64(query.Weight*stored.Weight)
}

func answer(t *testing.T, signatures []Sparse, query Sparse, o Options) []Match {
	t.Helper()
	shortlists, err := Shortlists(Invert(signatures, CompactStored), []Sparse{query}, o)
	if err != nil {
		t.Fatal(err)
	}
	return o.Settle(shortlists[0])
}

func TestCompactScoresMatchPairByPair(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	signatures := make([]Sparse, 2100) // enough for two cores
	for i := range signatures {
		signatures[i] = randomCompact(rng)
	}
	query := randomCompact(rng)
	query.Directions = make([]uint8, CompactDim*len(query.Words))
	for i := range query.Directions {
		query.Directions[i] = uint8(128 + 11*rng.NormFloat64())
	}
	matches := answer(t, signatures, query, Options{})
	if len(matches) != len(signatures) || !slices.IsSortedFunc(matches, Compare) {
		t.Fatalf("got %d matches, or not the best first", len(matches))
	}
	for _, m := range matches {
		// Each vote is rounded down to a 4,000th.
		if want := plainCompact(query, signatures[m.Row]); math.Abs(float64(m.Score)-want) > 1e-5 {
			t.Fatalf("row %d scores %g, want %g", m.Row, m.Score, want)
		}
	}
}

func TestGeometryLiftsATurnedViewOverTheSameWordsOutOfPlace(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	query := randomCompact(rng)
	shuffled, turned := query, query
	shuffled.Spots, turned.Spots = slices.Clone(query.Spots), slices.Clone(query.Spots)
	for i, s := range query.Spots {
		shuffled.Spots[i].X, shuffled.Spots[i].Y = uint8(rng.Uint32()), uint8(rng.Uint32())
		turned.Spots[i] = Spot{255 - s.Y, s.X, s.Scale, (s.Angle + angleSteps/4) % angleSteps}
	}
	turned.Unit *= 3
	turned.Weight *= 0.9
	signatures := []Sparse{shuffled, turned}
	if first := answer(t, signatures, query, Options{})[0]; first.Row != 0 || first.Check != nil {
		t.Fatalf("without a check, the first is %+v", first)
	}
	// The check may lift a match over the least score.
	matches := answer(t, signatures, query, Options{Verify: 2, Points: true, MinScore: new(0.9)})
	if len(matches) != 2 || matches[0].Row != 1 || matches[0].Check.Inliers < len(query.Words)*9/10 || matches[1].Check.Inliers > len(query.Words)/3 {
		t.Fatalf("got %+v", matches)
	}
	for _, p := range matches[0].Check.Points {
		if math.Abs(float64(p.To.Y-3*p.From.X)) > 0.01 {
			t.Fatalf("the points %+v are not one another's", p)
		}
	}
}

func TestAnswersDoNotDependOnHowACollectionIsParted(t *testing.T) {
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 5))
		signatures := make([]Sparse, 60)
		for i := range signatures {
			signatures[i] = randomCompact(rng)
			signatures[i].Palette = []uint8{uint8(rng.Uint32())}
		}
		o := Options{Top: rng.IntN(12), Verify: rng.IntN(12), MinScore: new(0.002 * rng.Float64())}
		var joined []Match
		for first := 0; first < len(signatures); {
			end := min(len(signatures), first+rng.IntN(25))
			shortlists, err := Shortlists(Invert(signatures[first:end], CompactStored), signatures[:1], o)
			if err != nil {
				t.Fatal(err)
			}
			for _, m := range shortlists[0] {
				m.Row += first
				joined = append(joined, m)
			}
			first = end
		}
		if got, want := o.Settle(joined), answer(t, signatures, signatures[0], o); len(want) == 0 || !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: got %v, want %v", seed, got, want)
		}
	}
}

func TestADamagedQueryIsRefusedOrHarmless(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 7))
	stored := randomCompact(rng)
	whole := wire.Marshal(stored.asQuery())
	refused := 0
	for range 2000 {
		data := slices.Clone(whole)
		data[[]int{rng.IntN(120), len(data) - 1 - rng.IntN(3000)}[rng.IntN(2)]] = uint8(rng.Uint32())
		d := wire.NewDecoder(data)
		query := CompactQuery.Decode(d)
		if d.Finish() != nil {
			refused++
			continue
		}
		for _, m := range answer(t, []Sparse{stored}, query, Options{Verify: 1}) {
			if !(m.Score > 0 && m.Score <= 1) {
				t.Fatalf("the score is %g", m.Score)
			}
		}
	}
	if refused == 0 || refused == 2000 {
		t.Errorf("%d of 2000 were refused", refused)
	}
}
