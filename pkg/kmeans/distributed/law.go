package distributed

import "math"

// MessagesFor is the paper's law for M, fitted to this simulator: the messages an iteration with
// which Paper brings PMM under a target, on a faultless complete graph.
//
//	PMM = lag + exp(−3.01 + 0.302 ln N − (0.293 + 2.88/N) M)
//
// The lag comes from late shares, and falls only as the words settle: no M removes it. So M is
// chosen to keep the second term under half of the target, and the run must be long enough for the rest.
//
// The fit is by least squares on ln PMM, to runs of 100 iterations without a tolerance: on 10, 100 and
// 1,000 nodes, with M = 4, 8, 12 and 16, and three seeds each.
func MessagesFor(pmm float64, nodes int) int {
	const margin = 0.35 // above 95% of the residuals of ln PMM
	n := float64(nodes)
	intercept := -3.01 + 0.302*math.Log(n) + margin
	decay := 0.293 + 2.88/n
	messages := (intercept - math.Log(pmm/2)) / decay
	return max(1, int(math.Ceil(messages)))
}

// ToleranceFor is one at which a descent ends with a lag of under half of a target. The lag follows the
// length of the words' last step, and the gain its square.
func ToleranceFor(pmm float64) float64 { return pmm * pmm / 25 }
