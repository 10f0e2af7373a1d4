//go:build !amd64

package jpeg

import "gossipdex/pkg/kernel/isa"

var assembly map[isa.Level]*kernels
