package share

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gossipdex/internal/batch"
	"gossipdex/internal/collection"
	"gossipdex/internal/parallel"
	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
	"gossipdex/pkg/wire"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// More batches than one part holds, so that an inverted file must merge its lists.
const photos = 2*collection.PartBatches + 10

func drawSignatures(rng *rand.Rand, format search.SparseFormat) []search.Sparse {
	signatures := make([]search.Sparse, photos)
	for i := range signatures {
		s := search.Sparse{Unit: 1, Weight: 0.1 * rng.Float32()}
		for word := range uint32(60 * min(i, 1)) { // the first photo is blank
			if rng.IntN(2) == 0 {
				continue
			}
			s.Words = append(s.Words, 3*word)
			for range format.Width {
				s.Directions = append(s.Directions, uint8(rng.Uint32()))
			}
			if format.Compact {
				s.Spots = append(s.Spots, search.Spot{X: uint8(rng.Uint32()), Y: uint8(rng.Uint32()), Scale: 16, Angle: uint8(rng.IntN(64))})
			} else {
				s.Weights = append(s.Weights, 0.1*rng.Float32())
			}
		}
		signatures[i] = s
	}
	return signatures
}

// tableOf deals the signatures to so many nodes, or to none. Every third is tagged.
func tableOf(signatures []search.Sparse, format search.SparseFormat, nodes int) table.Table {
	rows := batch.Map(batch.Range(len(signatures)), func(i int) table.Batch {
		row := table.NewBatch(
			table.NewStrings(table.ID, []string{fmt.Sprint("photo", i)}),
			table.NewStringLists(table.Keywords, [][]string{{[]string{"Sea", "land", "land"}[i%3]}}),
			table.NewStrings("owner", []string{"secret"}),
		).With(collection.SparseColumns(signatures[i:i+1], format)...)
		if nodes == 0 {
			return row
		}
		return row.With(table.NewNumbers(table.Node, []uint32{uint32(i * i % nodes)}))
	})
	t := table.Of(table.Meta{IDColumn: table.ID, Space: table.Space{Fingerprint: "ours"}}, rows[0])
	t.Batches = parallel.Items(rows)
	return t
}

func invertedBytes(t table.Table) []byte {
	var file bytes.Buffer
	must(0, table.WriteSeekable(&file, must(collection.Invert(t, func(int) {}))))
	return file.Bytes()
}

func openInverted(data []byte) (*collection.Collection, error) {
	file, ok := table.OpenSeekable("index", io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
	if !ok {
		return nil, io.ErrUnexpectedEOF
	}
	return collection.OpenInverted(file)
}

func describe(a Answer) (lines []string) {
	var ids []string
	for _, part := range a.Parts {
		ids = append(ids, must(part.Rows.Column(table.ID).Strings())...)
	}
	return batch.Map(a.Matches, func(m search.Match) string { return fmt.Sprint(ids[m.Row], m.Score, m.Check != nil) })
}

func TestMachinesAndInvertedFilesAnswerAsOneTable(t *testing.T) {
	for _, format := range []search.SparseFormat{search.CompactStored, {Width: 5}, {Width: 3, Binary: true}} {
		rng := rand.New(rand.NewPCG(1, uint64(format.Width)))
		signatures := drawSignatures(rng, format)
		for _, nodes := range []int{0, 1, 17} {
			machines := must(Simulate([]*collection.Collection{must(openInverted(invertedBytes(tableOf(signatures, format, nodes))))}))
			for query := 1; query < 12; query++ {
				r := Request{Signature: signatures[query], Format: format, Top: rng.IntN(8), Exclude: []string{fmt.Sprint("photo", query)}}
				if format.Compact {
					r.Verify = rng.IntN(8)
				}
				switch query % 4 {
				case 0:
					r.Words.Keywords = keywords.Set{"sea"}
				case 1:
					r.Words.Not = keywords.Set{"sea"}
				case 2:
					r.Words.Any = keywords.Set{"nowhere", "sea"}
				}
				o := r.options()
				o.Skip = func(_, row int) bool {
					return row == query || r.Words.HasKeywords() && (row%3 == 0) == (r.Words.Not != nil)
				}
				shortlists := must(search.Shortlists(search.Invert(signatures, format), signatures[query:query+1], o))
				want := batch.Map(o.Settle(shortlists[0]), func(m search.Match) string {
					return fmt.Sprint(fmt.Sprint("photo", m.Row), m.Score, m.Check != nil)
				})
				got := must(Ask(machines, r))
				if len(want) == 0 || !slices.Equal(describe(got), want) || !got.Complete || got.Searched != photos {
					t.Fatalf("%+v on %d nodes: got %v, want %v", format, nodes, describe(got), want)
				}
			}
		}
	}
}

func TestOnlyWhatIsAskedForLeavesAMachine(t *testing.T) {
	signatures := drawSignatures(rand.New(rand.NewPCG(2, 2)), search.CompactStored)
	holding := must(Load(tableOf(signatures, search.CompactStored, 0)))
	for want, r := range map[string]Request{
		"id":                {},
		"id keywords":       {Columns: []string{"signs", "palette", table.Keywords, "absent"}},
		"id keywords owner": {AllColumns: true},
	} {
		r.Signature, r.Format, r.Verify = signatures[1], search.CompactStored, 5
		reply := decodeShortlist(wire.NewDecoder(must(holding.Answer(wire.Marshal(r)))), 0)
		if got := strings.Join(must(reply.readRows()).Names(), " "); got != want || len(reply.matches[0].Check.Points) > 0 {
			t.Errorf("it sent the columns %q, want %q, and %+v", got, want, reply.matches[0].Check)
		}
	}
	_, err := holding.Answer(wire.Marshal(Request{Signature: signatures[1], Format: search.CompactStored, Fingerprint: "theirs"}))
	if err == nil || !strings.Contains(err.Error(), "not made by one model") {
		t.Errorf("a query of another model gave %v", err)
	}
}

func TestAMachineThatIsDownMakesAnswersIncomplete(t *testing.T) {
	signatures := drawSignatures(rand.New(rand.NewPCG(3, 3)), search.CompactStored)
	machines := must(Simulate([]*collection.Collection{must(openInverted(invertedBytes(tableOf(signatures, search.CompactStored, 7))))}))
	machines.Crash(0.25, 1) // of the four nodes that are squares
	answer := must(Ask(machines, Request{Signature: signatures[1], Format: search.CompactStored}))
	if answer.Complete || answer.Searched >= photos || answer.Cost.Messages != 4+3 {
		t.Errorf("got %+v", answer)
	}
}

func TestADamagedInvertedFileGivesAnErrorOrTheSameAnswer(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	signatures := drawSignatures(rng, search.CompactStored)
	whole := invertedBytes(tableOf(signatures, search.CompactStored, 0))
	ask := func(data []byte) ([]string, error) {
		index, err := openInverted(data)
		if err != nil {
			return nil, err
		}
		answer, err := Ask(must(Simulate([]*collection.Collection{index})), Request{Signature: signatures[1], Format: search.CompactStored, Verify: 50})
		return describe(answer), err
	}
	want, noticed := must(ask(whole)), 0
	for range 300 {
		data := slices.Clone(whole)
		data[rng.IntN(len(data))] ^= 1 << rng.IntN(8)
		if got, err := ask(data); err != nil {
			noticed++
		} else if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
	if noticed == 0 {
		t.Error("no damage was noticed")
	}
}
