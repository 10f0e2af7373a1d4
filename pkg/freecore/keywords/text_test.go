package keywords

import (
	"slices"
	"strings"
	"testing"
)

func TestSplit(t *testing.T) {
	for text, want := range map[string]string{
		"Peer-to-peer search, (again)!":         "again peer search to",
		"Don’t stop: DON'T 'stop'":              "don't stop",
		"user_experience 3.14 1,000 v2 C++":     "1,000 3.14 c user_experience v2",
		"U.S.A. example.org a/b":                "a b example.org u.s.a",
		"ＤＨＴ ﬁlter Straße E\u0301te\u0301":      "dht filter strasse été",
		"co\u00adoperate zero\u200bwidth\u200e": "cooperate width zero",
		"北京のデータ 검색 엔진":                          "の データ 京 北 검색 엔진",
		" - … 👍 _ \u0301":                       "",
	} {
		if got := Split(text); !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestOnlyTextWithWordsLeavesAMark(t *testing.T) {
	tags := NewSet([]string{"\x01", "Peer to Peer", " "})
	if got := tags.WithText(" ?"); !slices.Equal(got, tags) || got.Has(TextMark) {
		t.Errorf("got %q", got)
	}
	got := tags.WithText("A peer")
	if !got.Has(TextMark) || !slices.Equal(got.Unmarked(), Set{"\x01", "a", "peer", "peer to peer"}) {
		t.Errorf("got %q", got)
	}
}

// FuzzSplit wants words that survive the wire, and none that is taken for the mark.
func FuzzSplit(f *testing.F) {
	f.Add("a \u0345b\xff \uff9e \u200d\u0903")
	f.Fuzz(func(t *testing.T, text string) {
		if words := Split(text); words.Has("") || words.Has(TextMark) || !slices.IsSorted(words) {
			t.Errorf("%q: got %q", text, words)
		}
	})
}
