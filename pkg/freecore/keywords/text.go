package keywords

import (
	"slices"
	"strings"
	"unicode"

	"github.com/clipperhouse/uax29/v2/words"
)

// TextMark is in a description that has words of free text, where a phrase matches by its words.
// It is blank, so no keyword equals it, and it is in no filter, list or score.
const TextMark = " "

// Split gives the folded words of free text, by Unicode's word boundaries (UAX #29). A word has a
// letter or a digit. Indexes hold what this gave, so a change to it is a change to their layout.
func Split(text string) Set {
	var found Set
	for segments := words.FromString(fold(text)); segments.Next(); {
		if word := segments.Value(); strings.ContainsFunc(word, isAlphanumeric) {
			found = append(found, strings.Map(asTyped, word))
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// IsPlainWord reports whether a folded keyword has only a to z and digits, so that it need not be split.
func IsPlainWord(keyword string) bool {
	return !strings.ContainsFunc(keyword, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

// asTyped straightens apostrophes, and drops what cannot be seen, such as soft hyphens.
func asTyped(r rune) rune {
	switch {
	case r <= ' ':
		return -1 // a space that bears an accent is one segment with it
	case r <= unicode.MaxASCII:
		return r
	case r == '’' || r == '‘' || r == 'ʼ':
		return '\''
	case unicode.Is(unicode.Cf, r):
		return -1
	}
	return r
}

// WithText is a description with the words of some free text added, and TextMark if there are any.
func (s Set) WithText(text string) Set {
	found := Split(text)
	if len(found) == 0 {
		return s
	}
	return Union(s, found, Set{TextMark})
}

// Unmarked is the set without TextMark.
func (s Set) Unmarked() Set {
	switch at, isMarked := slices.BinarySearch(s, TextMark); {
	case !isMarked:
		return s
	case at == 0:
		return s[1:]
	default:
		return slices.Concat(s[:at], s[at+1:])
	}
}
