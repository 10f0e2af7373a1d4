package isa

import (
	"os"
	"slices"
	"testing"
)

func TestASettingOnlyLowersTheLevel(t *testing.T) {
	for _, c := range []struct {
		architecture, setting string
		detected, want        Level
		refused               bool
	}{
		{"amd64", "", AVX512, AVX512, false},
		{"amd64", "avx2", AVX512, AVX2, false},
		{"amd64", "avx512", AVX2, AVX2, false},
		{"amd64", "neon", AVX2, AVX2, true},
		{"arm64", "generic", DotProd, Generic, false},
		{"arm64", "neon", DotProd, NEON, false},
		{"arm64", "dotprod", NEON, NEON, false},
		{"arm64", "avx2", DotProd, DotProd, true},
		{"riscv64", "generic", Generic, Generic, false},
	} {
		if got, err := choose(c.setting, levelsOf(c.architecture), c.detected); got != c.want || (err != nil) != c.refused {
			t.Errorf("%+v: got %v and error %v", c, got, err)
		}
	}
}

// A level that goes undetected would drop out of every twin test unnoticed.
func TestAKnownProcessorIsDetected(t *testing.T) {
	want := os.Getenv("GOSSIPDEX_TEST_BEST")
	if want == "" {
		t.Skip("GOSSIPDEX_TEST_BEST does not name this processor's level")
	}
	if Best().String() != want || !slices.Contains(Usable(), Best()) {
		t.Errorf("the best of %v is %v, want %s", Usable(), Best(), want)
	}
}
