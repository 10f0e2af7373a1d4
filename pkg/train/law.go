package train

import "math"

// MessagesFor is the paper's law for M, fitted to this simulator: the messages an iteration with
// which Paper brings PMM under a target, on a faultless complete graph. docs/training.md has the fit.
func MessagesFor(pmm float64, nodes int) int {
	const intercept, perMessage, perNodes = -1.0, 0.25, 0.2
	return max(1, int(math.Ceil((intercept+perNodes*math.Log(float64(nodes))-math.Log(pmm))/perMessage)))
}
