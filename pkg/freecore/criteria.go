package freecore

import (
	"maps"
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/wire"
)

// Criteria is what a holder needs to judge a publication.
type Criteria struct {
	Keywords keywords.Set // a match has all of these
	Any      keywords.Set // and one of these, if there are any
	Not      keywords.Set // and none of these
	// Phrases gives the words of those of the above that are not one word of free text. A
	// description with keywords.TextMark also has such a keyword if it has all those words.
	Phrases map[string]keywords.Set
	// Punctuation is those of Keywords that have no word, and so ask nothing of a description with keywords.TextMark.
	Punctuation keywords.Set
	// TagsOnly leaves out every description with keywords.TextMark.
	TagsOnly bool
	Conditions
}

// Conditions say which of the descriptions that fit a query's keywords are wanted.
type Conditions struct {
	Exact    bool    // the description must have no other keywords
	MinScore float64 // the paper's threshold; a score that equals it passes
}

// Score is the share of a description's keywords that a query names.
func (t Conditions) Score(named, described int) (score float64, wanted bool) {
	score = float64(named) / float64(described)
	return score, score >= t.MinScore && (!t.Exact || named == described)
}

// Encode leaves out a threshold of 0.
func (t Conditions) Encode(e *wire.Encoder) {
	e.Bool(t.Exact)
	if e.Bool(t.MinScore != 0) {
		e.Float64s(t.MinScore)
	}
}

// IsCompound reports whether the criteria say more of keywords than that a match has all of some.
func (c Criteria) IsCompound() bool { return len(c.Any)+len(c.Not) > 0 || c.ConcernsText() }

// ConcernsText reports whether the criteria treat free text otherwise than tags.
func (c Criteria) ConcernsText() bool { return len(c.Phrases)+len(c.Punctuation) > 0 || c.TagsOnly }

// canLead reports whether some keyword's list leads to matches, which is when there are clauses.
func (c Criteria) canLead() bool {
	return len(c.Any) > 0 || slices.ContainsFunc(c.Keywords, func(keyword string) bool { return !c.Punctuation.Has(keyword) })
}

// HasKeywords reports whether the criteria name any keyword at all.
func (c Criteria) HasKeywords() bool { return len(c.Keywords) > 0 || c.IsCompound() }

// ForText fills in Phrases and Punctuation, so that free text is found by keywords as people type them.
func (c Criteria) ForText() Criteria {
	c.Phrases = map[string]keywords.Set{}
	c.Punctuation = nil
	for _, keyword := range slices.Concat(c.Keywords, c.Any, c.Not) {
		if keywords.IsPlainWord(keyword) {
			continue
		}
		switch words := keywords.Split(keyword); {
		case len(words) == 0 && !c.Any.Has(keyword) && !c.Not.Has(keyword):
			c.Punctuation = append(c.Punctuation, keyword)
		case len(words) > 1 || len(words) == 1 && words[0] != keyword:
			c.Phrases[keyword] = words
		}
	}
	if !c.canLead() {
		c.Punctuation = nil // which alone can only mean tags
	}
	return c
}

// ForTags drops what only concerns free text. Where none was published, that gives the same answer at less cost.
func (c Criteria) ForTags() Criteria {
	c.Phrases, c.Punctuation, c.TagsOnly = nil, nil, false
	return c
}

// Admits reports whether a description fits the keywords, whatever its score.
func (c Criteria) Admits(description keywords.Set) bool {
	hasText := description.Has(keywords.TextMark)
	if hasText && c.TagsOnly {
		return false
	}
	has := func(keyword string) bool { return description.Has(keyword) || c.hasPhrase(description, keyword) }
	lacks := func(keyword string) bool { return !has(keyword) && (!hasText || !c.Punctuation.Has(keyword)) }
	return !slices.ContainsFunc(c.Keywords, lacks) && !slices.ContainsFunc(c.Not, has) && (len(c.Any) == 0 || slices.ContainsFunc(c.Any, has))
}

func (c Criteria) hasPhrase(description keywords.Set, keyword string) bool {
	words, isPhrase := c.Phrases[keyword]
	return isPhrase && description.Has(keywords.TextMark) && !slices.ContainsFunc(words, func(word string) bool { return !description.Has(word) })
}

// named counts the keywords of an admitted description that are asked for, alone or in a phrase that it has.
func (c Criteria) named(description keywords.Set) (count int) {
	var inPhrases []string
	for keyword, words := range c.Phrases {
		if c.hasPhrase(description, keyword) {
			inPhrases = append(inPhrases, words...)
		}
	}
	for _, word := range description {
		if c.Keywords.Has(word) || c.Any.Has(word) || slices.Contains(inPhrases, word) {
			count++
		}
	}
	return count
}

// mostNamed bounds what named gives for any match.
func (c Criteria) mostNamed() int {
	asked := slices.Concat(c.Keywords, c.Any)
	sets := batch.Map(asked, func(keyword string) keywords.Set { return c.Phrases[keyword] })
	return len(keywords.Union(append(sets, asked)...))
}

// fit is how a description stands to some criteria.
type fit struct {
	isAdmitted       bool
	named, described int
}

// readFit reads a stored description. Plain criteria need only a part of it, and copy none.
func (c *Criteria) readFit(d *wire.Decoder) fit {
	if c.IsCompound() {
		description := keywords.Decode(d)
		if !c.Admits(description) {
			return fit{}
		}
		return fit{true, c.named(description), len(description.Unmarked())}
	}
	stored := int(d.Uint())
	described, missing := stored, c.Keywords
	for i := 0; i < stored && d.Err() == nil; i++ {
		word := d.Bytes()
		if string(word) == keywords.TextMark {
			described--
		}
		if len(missing) > 0 && string(word) == missing[0] { // both are sorted
			missing = missing[1:]
		}
		if len(missing) == 0 && string(word) >= keywords.TextMark {
			break
		}
	}
	return fit{len(missing) == 0, len(c.Keywords), described}
}

// clause is some sets of keywords, of which a match has at least one whole.
type clause []keywords.Set

// clauses are what every match meets, those that promise the fewest candidates first. They leave
// out Not, as a filter cannot prove that a keyword is there.
func (c Criteria) clauses() (all []clause) {
	if !c.IsCompound() && len(c.Keywords) > 0 {
		return []clause{{c.Keywords}}
	}
	var plain keywords.Set
	for _, keyword := range c.Keywords.LongestFirst() {
		if _, isPhrase := c.Phrases[keyword]; isPhrase {
			all = append(all, c.clauseOf(keyword))
		} else if !c.Punctuation.Has(keyword) {
			plain = append(plain, keyword)
		}
	}
	if len(plain) > 0 {
		all = slices.Insert(all, 0, clause{keywords.Union(plain)})
	}
	if len(c.Any) > 0 {
		all = append(all, c.clauseOf(c.Any...))
	}
	return all
}

func (c Criteria) clauseOf(alternatives ...string) (either clause) {
	for _, keyword := range alternatives {
		either = append(either, keywords.Set{keyword})
		if words := c.Phrases[keyword]; len(words) > 0 {
			either = append(either, words)
		}
	}
	return either
}

// Required gives keywords that every match has as they are.
func (c Criteria) Required() (required keywords.Set) {
	for _, either := range c.clauses() {
		if len(either) == 1 {
			required = keywords.Union(required, either[0])
		}
	}
	return required
}

// covers gives sets of keywords such that every match has one keyword of each set. So the lists of
// any one set hold all the matches. Those that promise the shortest lists come first.
func (c Criteria) covers() (all []keywords.Set) {
	for _, either := range c.clauses() {
		if len(either) == 1 {
			all = slices.AppendSeq(slices.Grow(all, len(either[0])), slices.Chunk(keywords.Set(either[0].LongestFirst()), 1))
			continue
		}
		var longest keywords.Set
		for _, words := range either {
			longest = append(longest, words.LongestFirst()[0])
		}
		all = append(all, keywords.Union(longest))
	}
	return all
}

// EncodeKeywords writes all but the Conditions.
func (c Criteria) EncodeKeywords(e *wire.Encoder) {
	c.Keywords.Encode(e)
	if !e.Bool(c.IsCompound()) {
		return
	}
	c.Any.Encode(e)
	c.Not.Encode(e)
	c.Punctuation.Encode(e)
	e.Bool(c.TagsOnly)
	phrases := keywords.Set(slices.Sorted(maps.Keys(c.Phrases)))
	phrases.Encode(e)
	for _, keyword := range phrases {
		c.Phrases[keyword].Encode(e)
	}
}

// DecodeKeywords is the inverse of Criteria.EncodeKeywords.
func DecodeKeywords(d *wire.Decoder) Criteria {
	c := Criteria{Keywords: keywords.Decode(d)}
	if !d.Bool() {
		return c
	}
	c.Any = keywords.Decode(d)
	c.Not = keywords.Decode(d)
	c.Punctuation = keywords.Decode(d)
	c.TagsOnly = d.Bool()
	c.Phrases = map[string]keywords.Set{}
	for _, keyword := range keywords.Decode(d) {
		c.Phrases[keyword] = keywords.Decode(d)
	}
	return c
}
