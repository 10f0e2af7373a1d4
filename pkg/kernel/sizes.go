package kernel

import "gossipdex/pkg/vec"

func roundUp(n, multiple int) int { return vec.CeilDiv(n, multiple) * multiple }

// require stops a caller's mistake before assembly can turn it into a stray read or write.
func require(ok bool, what string) {
	if !ok {
		panic("kernel: " + what)
	}
}
