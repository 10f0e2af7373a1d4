package keywords

import (
	"slices"
	"testing"
	"unicode"
)

func TestSpellingsOfOneKeyword(t *testing.T) {
	for _, spellings := range [][]string{
		{"bloom", "Bloom", " BLOOM\t", "ｂｌｏｏｍ"},
		{"caf\u00e9", "cafe\u0301", "CAF\u00c9"},
		{"straße", "STRASSE", "STRA\u1e9eE"},
		{"οδος", "ΟΔΟΣ", "οδοσ"},
		{"\ufb01lter", "FILTER"},
		{"㎒", "mhz"},
		{"ガ", "ｶﾞ"},
	} {
		if set := NewSet(spellings); len(set) != 1 {
			t.Errorf("%q gives %q", spellings, set)
		}
	}
}

func TestSetsAreSortedWithoutBlanksAndKeepAccents(t *testing.T) {
	got := NewSet([]string{"résumé", "", "resume", "  ", "New York"})
	if want := (Set{"new york", "resume", "résumé"}); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEveryLetterFoldsOnceAndLikeItsOtherCases(t *testing.T) {
	for r := range rune(0x20000) {
		if !unicode.IsGraphic(r) {
			continue
		}
		folded := fold(string(r))
		if fold(folded) != folded || fold(string(unicode.SimpleFold(r))) != folded {
			t.Errorf("%U folds to %+q, and that to %+q", r, folded, fold(folded))
		}
	}
}
