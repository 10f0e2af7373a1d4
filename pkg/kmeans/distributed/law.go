package distributed

import "math"

// MessagesFor is the paper's law for M, fitted to this simulator: the messages an iteration with
// which Paper brings PMM under a target, on a faultless complete graph. docs/protocols.md has the fit.
//
//	ln PMM = −2.93 + 0.376 ln N − (0.261 + 1.03/N) M
func MessagesFor(pmm float64, nodes int) int {
	const margin = 0.84 // above 95% of the fit's residuals
	n := float64(nodes)
	return max(1, int(math.Ceil((-2.93+0.376*math.Log(n)+margin-math.Log(pmm))/(0.261+1.03/n))))
}
