package freecore

import (
	"fmt"
	"slices"

	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/freecore/overlay"
)

// Publication is a described content.
type Publication struct {
	Stamp    Stamp
	ID       string // the reference to the content, which a search returns
	Keywords keywords.Set
}

// FragmentList is the fragments that have one chunk at one rank.
type FragmentList struct {
	Chunk  Chunk
	Rank   int
	Stamps Stamps
}

// Holdings is all that one peer stores, in order of arrival.
type Holdings struct {
	Publications []Publication
	Fragments    []FragmentList
}

// store is a peer's holdings, with the means to find and extend them.
type store struct {
	Holdings
	byFilter map[Filter][]int // positions in Publications
	byPlace  map[place]int    // positions in Fragments
	keys     []overlay.Key    // the key of each of Fragments
	lasts    []Stamp          // the stamp that each of Fragments ends in
}

type place struct {
	chunk Chunk
	rank  int
}

func newStore() store { return store{byFilter: map[Filter][]int{}, byPlace: map[place]int{}} }

func (s *store) addPublication(filter Filter, p Publication) {
	s.byFilter[filter] = append(s.byFilter[filter], len(s.Publications))
	s.Publications = append(s.Publications, p)
}

func (s *store) addFragment(f putFragment) {
	i, found := s.byPlace[f.place]
	if !found {
		i = s.addList(FragmentList{Chunk: f.chunk, Rank: f.rank}, 0)
	}
	s.Fragments[i].Stamps = s.Fragments[i].Stamps.with(f.stamp, s.lasts[i])
	s.lasts[i] = f.stamp
}

func (s *store) addList(list FragmentList, last Stamp) int {
	i := len(s.Fragments)
	s.byPlace[place{list.Chunk, list.Rank}] = i
	s.Fragments = append(s.Fragments, list)
	s.keys = append(s.keys, list.Chunk.Key())
	s.lasts = append(s.lasts, last)
	return i
}

// restoreList adds a list that was kept outside the peer, and so may be anything.
func (s *store) restoreList(shape Shape, list FragmentList) error {
	if list.Rank < 0 || list.Rank >= shape.Ranks() || list.Chunk > shape.fullChunk() {
		return fmt.Errorf("chunk %#x at rank %d does not fit %d chunks of %d bits", list.Chunk, list.Rank, shape.Ranks(), shape.ChunkBits)
	}
	if _, found := s.byPlace[place{list.Chunk, list.Rank}]; found {
		return fmt.Errorf("chunk %#x at rank %d has two lists", list.Chunk, list.Rank)
	}
	last, err := list.Stamps.last()
	if err != nil {
		return err
	}
	list.Stamps = slices.Clip(list.Stamps) // a later fragment must not be written into the caller's buffer
	s.addList(list, last)
	return nil
}
