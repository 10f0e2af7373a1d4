// Package isa says which vector instructions the kernels may use.
package isa

import (
	"fmt"
	"os"
	"runtime"
	"slices"

	"golang.org/x/sys/cpu"
)

// Level is an instruction set. Each includes those before it on its architecture.
type Level int

const (
	// Generic is plain Go.
	Generic Level = iota
	// AVX2 includes FMA and BMI2.
	AVX2
	// AVX512 includes BW, DQ, VL and VNNI.
	AVX512
	// NEON is what every arm64 processor has.
	NEON
	// DotProd adds SDOT and UDOT to NEON.
	DotProd
)

// EnvName is the environment variable that caps the level, by one of the names that String gives.
const EnvName = "GOSSIPDEX_ISA"

func (l Level) String() string { return [...]string{"generic", "avx2", "avx512", "neon", "dotprod"}[l] }

var best, errSetting = choose(os.Getenv(EnvName), levelsOf(runtime.GOARCH), detect())

// Best is the highest level that the processor has and the environment allows.
func Best() Level { return best }

// Usable lists the levels up to Best, so that a test can compare each with its plain twin.
func Usable() []Level {
	levels := levelsOf(runtime.GOARCH)
	return levels[:slices.Index(levels, best)+1]
}

// Check reports a setting of EnvName that names no level of this architecture.
func Check() error { return errSetting }

func levelsOf(architecture string) []Level {
	switch architecture {
	case "amd64":
		return []Level{Generic, AVX2, AVX512}
	case "arm64":
		return []Level{Generic, NEON, DotProd}
	default:
		return []Level{Generic}
	}
}

func choose(setting string, levels []Level, detected Level) (Level, error) {
	if setting == "" {
		return detected, nil
	}
	for _, limit := range levels {
		if limit.String() == setting {
			return min(detected, limit), nil
		}
	}
	return detected, fmt.Errorf("%s is %q, which is none of %v", EnvName, setting, levels)
}

func detect() Level {
	if runtime.GOARCH == "arm64" {
		// Every Apple silicon Mac has the dot products, whether or not its macOS lists them.
		if cpu.ARM64.HasASIMDDP || runtime.GOOS == "darwin" {
			return DotProd
		}
		return NEON
	}
	x := cpu.X86
	switch {
	case !x.HasAVX2 || !x.HasFMA || !x.HasBMI2:
		return Generic
	case x.HasAVX512F && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL && x.HasAVX512VNNI:
		return AVX512
	default:
		return AVX2
	}
}
