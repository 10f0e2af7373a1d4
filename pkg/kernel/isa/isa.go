// Package isa says which vector instructions the kernels may use.
package isa

import (
	"fmt"
	"os"
	"slices"

	"golang.org/x/sys/cpu"
)

// Level is an instruction set. Each includes those before it.
type Level int

const (
	// Generic is plain Go.
	Generic Level = iota
	// AVX2 includes FMA and BMI2.
	AVX2
	// AVX512 includes BW, DQ, VL and VNNI.
	AVX512
)

// EnvName is the environment variable that caps the level, by one of the names that String gives.
const EnvName = "GOSSIPDEX_ISA"

var names = []string{"generic", "avx2", "avx512"}

func (l Level) String() string { return names[l] }

var best, errSetting = choose(os.Getenv(EnvName), detect())

// Best is the highest level that the processor has and the environment allows.
func Best() Level { return best }

// Usable lists the levels up to Best, so that a test can compare each with its plain twin.
func Usable() []Level { return []Level{Generic, AVX2, AVX512}[:best+1] }

// Check reports a setting of EnvName that names no level.
func Check() error { return errSetting }

func choose(setting string, detected Level) (Level, error) {
	if setting == "" {
		return detected, nil
	}
	limit := slices.Index(names, setting)
	if limit < 0 {
		return detected, fmt.Errorf("%s is %q, which is none of %v", EnvName, setting, names)
	}
	return min(detected, Level(limit)), nil
}

func detect() Level {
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
