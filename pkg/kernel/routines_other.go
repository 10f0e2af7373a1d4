//go:build !amd64 && !arm64

package kernel

import "gossipdex/pkg/kernel/isa"

func routinesFor(isa.Level) routines { return plain }
