//go:build !amd64

package simd

import "gossipdex/pkg/kernel/isa"

var assembly map[isa.Level]*Kernels
