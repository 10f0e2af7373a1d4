package trainflags

import (
	"gossipdex/internal/cli"
	"gossipdex/pkg/privacy"
	"gossipdex/pkg/train"
)

// Epsilon is the flag of a privacy budget, whose default it takes from s.
func Epsilon(s *train.Simulation) cli.Flag {
	return cli.Limit(&s.Epsilon, "epsilon", privacy.MinEpsilon, privacy.MaxEpsilon,
		"differential privacy budget for one vector (not a whole photo), from 0.01 to 200, spent anew by each "+
			"run. Smaller hides more and needs more data; inf adds no noise. See docs/privacy.md")
}
