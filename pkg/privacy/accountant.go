package privacy

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Delta is the δ at which every ε here holds: roughly the chance that its bound fails.
const Delta = 1e-6

// Of that, a little is kept for the chance that a Lister sends a rare name.
const (
	namesDelta = Delta / 1000
	noiseDelta = Delta - namesDelta
)

// Limits on a finite ε.
const (
	MinEpsilon = 0.01
	MaxEpsilon = 200
)

// Budget is the total cost that an ε allows.
func Budget(epsilon float64) float64 {
	mu, _ := bisect(func(mu float64) bool { return deltaOf(mu, epsilon) > noiseDelta })
	return mu * mu
}

// Epsilon is what a total cost amounts to.
func Epsilon(cost float64) float64 {
	if cost == 0 {
		return 0
	}
	_, epsilon := bisect(func(epsilon float64) bool { return deltaOf(math.Sqrt(cost), epsilon) <= noiseDelta })
	return epsilon
}

// deltaOf is the exact δ at an ε of the Gaussian mechanism whose noise is 1/μ (Balle and Wang, 2018).
func deltaOf(mu, epsilon float64) float64 {
	return distuv.UnitNormal.CDF(mu/2-epsilon/mu) - math.Exp(epsilon)*distuv.UnitNormal.CDF(-mu/2-epsilon/mu)
}

// bisect brackets the number from which a condition holds.
func bisect(holds func(float64) bool) (below, above float64) {
	above = 2 * MaxEpsilon
	for range 60 {
		if middle := (below + above) / 2; holds(middle) {
			above = middle
		} else {
			below = middle
		}
	}
	return below, above
}
