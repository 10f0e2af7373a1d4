package freecore

import (
	"slices"

	"gossipdex/pkg/freecore/overlay"
)

// holderSelector decides which candidates of a search by Fast are checked. A filter's bits show how few
// keywords it can have, and so how well it can score. A search for the best few therefore asks the
// sparsest filters at once, and of the others only those that could still rank after that.
type holderSelector struct {
	check     *Check
	mostNamed int // of the keywords of any match
	hashes    int
	wanted    int                  // how many of the best matches must be found; 0 is all
	asked     map[overlay.Key]bool // the keys of the filters whose holders were asked
	seen      [maxBits + 1]int     // how many candidates had each number of bits
	deferred  []candidate
}

// maxBits is where a candidate's count of bits stops, to fit a byte. Too low a count is safe.
const maxBits = 255

// ask gives the requests for those of a page's candidates that are likely to be needed.
func (h *holderSelector) ask(candidates []candidate) (out []overlay.Envelope) {
	for _, c := range candidates {
		h.seen[c.bits]++
	}
	limit := h.mostKeywords()
	if h.wanted == 0 {
		out = make([]overlay.Envelope, 0, len(candidates))
	}
	for _, c := range candidates {
		if h.fewestKeywords(c.bits) <= limit {
			out = h.request(c, out)
		} else if !h.asked[c.key] {
			h.deferred = append(h.deferred, c)
		}
	}
	return out
}

// fewestKeywords stops at mostNamed, as up to there a filter could score 1.
func (h *holderSelector) fewestKeywords(bits uint8) int {
	return max((int(bits)+h.hashes-1)/h.hashes, h.mostNamed)
}

// mostKeywords admits enough candidates that a second round of requests, two more hops, is rare.
func (h *holderSelector) mostKeywords() int {
	const margin, fewCandidates = 4, 64
	bits, count := 0, h.seen[0]
	for bits < maxBits && (h.wanted == 0 || count < max(margin*h.wanted, fewCandidates)) {
		bits++
		count += h.seen[bits]
	}
	return h.fewestKeywords(uint8(bits))
}

// askDeferred gives the requests for the candidates that were deferred, and could reach a score.
func (h *holderSelector) askDeferred(cutoff float64) (out []overlay.Envelope) {
	h.deferred = slices.DeleteFunc(h.deferred, func(c candidate) bool {
		best, passes := h.check.Score(h.mostNamed, h.fewestKeywords(c.bits))
		if passes && best >= cutoff {
			out = h.request(c, out)
		}
		return h.asked[c.key]
	})
	return out
}

func (h *holderSelector) request(c candidate, out []overlay.Envelope) []overlay.Envelope {
	if h.asked[c.key] {
		return out
	}
	h.asked[c.key] = true
	return append(out, h.check.At(c.key).WithHint(c.holder))
}
