package madeup

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/brianvoe/gofakeit/v7/data"
)

var fillerWords = sync.OnceValue(func() []string {
	var words []string
	for _, n := range latinNames(data.Lorem["word"]) {
		words = append(words, n.login)
	}
	return words
})

// A text is filler words. Its shape is their number, and then a full stop if it ends in one.
type text struct{}

const mostWords = 60

func (text) describe(c *column) Look {
	lengths := make([]int, len(c.values))
	for i, v := range c.values {
		lengths[i] = max(strings.Count(v, " ")+1, len(v)/9) // not every script has spaces
	}
	slices.Sort(lengths)
	l := Look{Shape: "6"}
	if len(lengths) >= 2*minShared { // so many are at least as long as the median, and so many no longer
		l.Shape = strconv.Itoa(min(max(lengths[len(lengths)/2], 2), mostWords))
	}
	if c.shares(func(v string) bool { return strings.HasSuffix(v, ".") }) {
		l.Shape += "."
	}
	return l
}

func (text) words(l Look) int {
	n, _ := strconv.Atoi(strings.TrimSuffix(l.Shape, ".")) // any other shape is one word
	return min(max(n, 1), mostWords)
}

func (t text) size(l Look) uint64 {
	size := uint64(1)
	for range t.words(l) {
		size = times(size, len(fillerWords()))
	}
	return size
}

func (t text) spell(b []byte, l Look, i uint64) []byte {
	c, extra := choose(i, t.size(l))
	start, words := len(b), fillerWords()
	for range t.words(l) + extra {
		b = append(append(b, c.among(words)...), ' ')
	}
	b[start] -= 'a' - 'A'
	if b = b[:len(b)-1]; strings.HasSuffix(l.Shape, ".") {
		return append(b, '.')
	}
	return b
}

// A street is a house number and a street with a family's name.
type street struct{}

// streetForms gives the patterns before and after the name, for each locale.
var streetForms = map[string][][2]string{
	"":   {{"%## ", " Street"}, {"%## ", " Avenue"}, {"%## ", " Road"}, {"%## ", " Lane"}, {"%## ", " Drive"}, {"%## ", " Court"}},
	"de": {{"", "straße %#"}, {"", "weg %#"}, {"", "platz %#"}, {"", "allee %#"}},
	"fr": {{"%# rue ", ""}, {"%# avenue ", ""}, {"%# boulevard ", ""}, {"%# place ", ""}},
	"ja": {{"", "町%丁目%-%#"}},
	"zh": {{"", "家路%##号"}, {"", "家街%##号"}},
	"ko": {{"", "산로 %##"}, {"", "산길 %##"}},
	"ru": {{"ул. ", "а, д. %##"}, {"пр. ", "а, д. %##"}},
}

func (street) describe(c *column) Look {
	switch code := c.language(); {
	case c.shares(streetDE().MatchString):
		return Look{Locale: "de"}
	case c.shares(streetFR().MatchString):
		return Look{Locale: "fr"}
	case streetForms[code] != nil:
		return Look{Locale: code}
	}
	return Look{}
}

func (street) parts(l Look) (forms [][2]string, families []name) {
	if forms = streetForms[l.Locale]; forms == nil {
		forms = streetForms[""]
	}
	return forms, languages()[languageOf(l.Locale)].families
}

func (s street) size(l Look) uint64 {
	forms, families := s.parts(l)
	before, _ := measure(forms[0][0])
	after, _ := measure(forms[0][1])
	return before * after * uint64(len(forms)*len(families))
}

func (s street) spell(b []byte, l Look, i uint64) []byte {
	forms, families := s.parts(l)
	c, extra := choose(i, s.size(l))
	family, form := families[c.next(len(families))], forms[c.next(len(forms))]
	for k, pattern := range form {
		end := strings.LastIndexByte(pattern, '#') + 1
		if end > 0 {
			b = c.appendDigits(c.fill(b, pattern[:end]), extra)
		}
		if b = append(b, pattern[end:]...); k == 0 {
			b = append(b, family.native...)
		}
	}
	return b
}
