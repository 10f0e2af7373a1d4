//go:build !amd64 && !arm64

package simd

import "gossipdex/pkg/kernel/isa"

var assembly map[isa.Level]*Kernels
