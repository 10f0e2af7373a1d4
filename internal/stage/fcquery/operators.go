package fcquery

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gossipdex/internal/batch"
)

// Queries have no operators. This file knows those of other search tools, to say what to type instead.

func isConnective(field string) bool { return field == "OR" || field == "AND" || field == "NOT" }

func isWildcard(field string) bool { return strings.Contains(field, "*") }

// isNegated accepts -word, and neither -5 nor a dash.
func isNegated(field string) bool {
	rest, hasDash := strings.CutPrefix(field, "-")
	first, _ := utf8.DecodeRuneInString(rest)
	return hasDash && unicode.IsLetter(first)
}

func isOperator(field string) bool {
	return isConnective(field) || isWildcard(field) || isNegated(field)
}

func hasOperator(word string) bool {
	for field := range strings.FieldsSeq(word) {
		if isOperator(field) {
			return true
		}
	}
	return false
}

// withOperators gives the words that have one. After a flag, a bare OR can only be meant as a word.
func (w Words) withOperators() []string {
	flagged := slices.DeleteFunc(slices.Concat(w.Any, w.Not), isConnective)
	return slices.DeleteFunc(slices.Concat(w.All, flagged), func(word string) bool { return !hasOperator(word) })
}

// listLike matches words that are joined by a comma, and not the number 1,000.
var listLike = regexp.MustCompile(`[^\d\s,]\s*,\s*[^\s,]|[^\s,]\s*,\s*[^\d\s,]`)

// flagAdvice is for slips after --any and --not, which change an answer without making it empty.
func (w Words) flagAdvice() string {
	if at := slices.IndexFunc(w.Not, isWildcard); at >= 0 {
		return wildcardAdvice(w.Not[at], Not)
	}
	return cmp.Or(listAdvice(w.Any, Any), listAdvice(w.Not, Not))
}

func wildcardAdvice(word, flag string) string {
	return fmt.Sprintf("%s was taken as a tag, as there are no wildcards: give whole words, with --%s before each form", shellQuoted(word), flag)
}

func listAdvice(words []string, flag string) string {
	at := slices.IndexFunc(words, listLike.MatchString)
	if at < 0 {
		return ""
	}
	items := slices.DeleteFunc(strings.Split(words[at], ","), IsBlank)
	repeated := batch.Map(items, func(item string) string { return "--" + flag + " " + shellQuoted(strings.TrimSpace(item)) })
	return fmt.Sprintf("%s was taken as one keyword; for several, repeat the flag: %s", shellQuoted(words[at]), strings.Join(repeated, " "))
}

// advice says what to type for the operators among the words, or nothing if there are none.
func (w Words) advice() string {
	fields := strings.Fields(strings.Join(w.withOperators(), " "))
	if at := slices.IndexFunc(fields, isWildcard); at >= 0 {
		return wildcardAdvice(fields[at], Any)
	}
	at := slices.IndexFunc(fields, isOperator)
	if at < 0 {
		return ""
	}
	cause := fields[at] + " was taken as part of a tag, not as an operator"
	if slices.Contains(w.All, fields[at]) {
		cause = fields[at] + " was taken as a tag, not as an operator"
	}
	advice := cause + ": plain words are all required, --any WORD asks for one of some, and --not WORD leaves one out"
	if meant, ok := w.withFlags(); ok {
		advice = cause + "; type this instead: " + strings.Join(batch.Map(meant.arguments(), shellQuoted), " ")
	}
	return advice
}

// withFlags says with Any and Not what the operators among the plain words say, if that is easy.
func (w Words) withFlags() (meant Words, ok bool) {
	var fields []string
	for _, word := range w.All {
		if hasOperator(word) {
			fields = append(fields, strings.Fields(word)...)
		} else {
			fields = append(fields, word)
		}
	}
	meant = Words{Any: slices.Clone(w.Any), Not: slices.Clone(w.Not)}
	padded := slices.Concat([]string{""}, fields, []string{""})
	for i, field := range fields {
		before, after := padded[i], padded[i+2]
		isNegative := before == "NOT" || isNegated(field)
		isChoice := before == "OR" || after == "OR"
		switch {
		case field == "OR" && after == "NOT", strings.ContainsAny(field, `()"`):
			return Words{}, false
		case isConnective(field):
		case isChoice && (isNegative || before != "OR" && len(meant.Any) > 0): // a query has one set of choices
			return Words{}, false
		case isChoice:
			meant.Any = append(meant.Any, field)
		case isNegative:
			meant.Not = append(meant.Not, strings.TrimPrefix(field, "-"))
		default:
			meant.All = append(meant.All, field)
		}
	}
	return meant, meant.Check() == nil && len(meant.withOperators()) == 0
}

var shellSafe = regexp.MustCompile(`^[\pL\pN_.,:/+-]+$`)

func shellQuoted(word string) string {
	if shellSafe.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// ExplainDash says what to type for -word, which a command line takes for a flag.
func ExplainDash(argument string) string {
	return "to leave out a word, type --not " + shellQuoted(strings.TrimPrefix(argument, "-"))
}

// Advice is for the first query with a slip after a flag, or with operators that found nothing or
// could not find the source's free text. It is empty if there is none.
func (r Results) Advice() string {
	for i, words := range r.words[:min(len(r.words), len(r.Answers))] {
		advice := words.flagAdvice()
		if advice == "" && (r.Answers[i].foundNothing() || len(r.TextColumns) > 0) {
			advice = words.advice()
		}
		switch {
		case advice == "":
		case len(r.words) == 1:
			return advice
		default:
			return fmt.Sprintf("query %d of %d: %s", i+1, len(r.words), advice)
		}
	}
	return ""
}
