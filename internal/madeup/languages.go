package madeup

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/brianvoe/gofakeit/v7/data"
)

// A name is spelled in its own script, in Latin letters, and in those in lower case.
type name struct{ native, latin, login string }

// A language has the names of one script. No two in a list share a spelling.
type language struct {
	code             string
	script           *unicode.RangeTable
	givens, families []name
	feminine         []name // family names for the given names at odd places, if they differ
	familyFirst      bool
}

func (l *language) size() uint64 { return uint64(len(l.givens) * len(l.families)) }

// languages returns all the languages. Cells hold places in this list, so a new
// language goes at its end.
var languages = sync.OnceValue(func() []language {
	russian := parseNames(russianFamilies)
	return []language{
		{script: unicode.Latin, givens: latinNames(data.Person["first"]), families: latinNames(data.Person["last"])},
		{code: "zh", script: unicode.Han, givens: compounds(chineseGivens, chineseGivens), families: parseNames(chineseFamilies), familyFirst: true},
		{code: "ja", script: unicode.Hiragana, givens: parseNames(japaneseGivens), families: compounds(japaneseHeads, japaneseTails), familyFirst: true},
		{code: "ko", script: unicode.Hangul, givens: compounds(koreanGivens, koreanGivens), families: parseNames(koreanFamilies), familyFirst: true},
		{code: "ru", script: unicode.Cyrillic, givens: parseNames(russianGivens), families: russian, feminine: withEnding(russian, "а", "a")},
		{code: "el", script: unicode.Greek, givens: parseNames(greekGivens), families: compounds(greekStems, "όπουλος:opoulos ίδης:idis"),
			feminine: compounds(greekStems, "οπούλου:opoulou ίδου:idou")},
		{code: "ar", script: unicode.Arabic, givens: parseNames(arabicGivens), families: parseNames(arabicFamilies)},
		{code: "he", script: unicode.Hebrew, givens: parseNames(hebrewGivens), families: parseNames(hebrewFamilies)},
		{code: "hi", script: unicode.Devanagari, givens: parseNames(hindiGivens), families: parseNames(hindiFamilies)},
		{code: "th", script: unicode.Thai, givens: parseNames(thaiGivens), families: compounds(thaiParts, thaiParts)},
	}
})

// languageOf returns the place of a language, or that of Latin names for an unknown code.
func languageOf(code string) int {
	all := languages()
	for at := range all {
		if all[at].code == code {
			return at
		}
	}
	return 0
}

// language returns the code of the language whose script the values share.
func (c *column) language() string {
	written := func(scripts ...*unicode.RangeTable) func(string) bool {
		return func(v string) bool {
			return strings.ContainsFunc(v, func(r rune) bool { return unicode.In(r, scripts...) })
		}
	}
	kana := written(unicode.Hiragana, unicode.Katakana)
	if c.shares(written(unicode.Han, unicode.Hiragana, unicode.Katakana)) {
		// A Chinese family name has one character, and a full name two or three.
		long := 4
		if lastHeader().MatchString(c.header) {
			long = 2
		}
		if count(c.values, kana) >= minShared || strings.Contains(c.header, "氏名") || c.most(func(v string) bool { return utf8.RuneCountInString(v) >= long }) {
			return "ja"
		}
		return "zh"
	}
	for _, l := range languages() {
		if c.shares(written(l.script)) {
			return l.code
		}
	}
	return ""
}

func newName(native, login string) name {
	return name{native, strings.ToUpper(login[:1]) + login[1:], login}
}

// parseNames reads pairs such as "Иван:ivan".
func parseNames(list string) []name {
	var names []name
	for pair := range strings.FieldsSeq(list) {
		native, login, _ := strings.Cut(pair, ":")
		names = append(names, newName(native, login))
	}
	return names
}

// latinNames returns the words that are plain letters.
func latinNames(words []string) []name {
	var names []name
	for _, w := range words {
		if strings.Trim(w, upper+lower) == "" {
			names = append(names, name{w, w, strings.ToLower(w)})
		}
	}
	return distinctNames(names)
}

// compounds returns each head joined to each tail but itself.
func compounds(heads, tails string) []name {
	var names []name
	for _, tail := range parseNames(tails) {
		others := slices.DeleteFunc(parseNames(heads), func(head name) bool { return head.native == tail.native })
		names = append(names, withEnding(others, tail.native, tail.login)...)
	}
	return distinctNames(names)
}

func withEnding(names []name, native, login string) []name {
	longer := make([]name, len(names))
	for i, n := range names {
		longer[i] = newName(n.native+native, n.login+login)
	}
	return longer
}

func distinctNames(names []name) []name {
	seen := map[string]bool{}
	return slices.DeleteFunc(names, func(n name) bool {
		repeated := seen[n.login]
		seen[n.login] = true
		return repeated
	})
}
