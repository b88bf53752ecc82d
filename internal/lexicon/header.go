// Package lexicon knows what the words of a column's header mean, and what
// people's names look like. It only adds to what the structure of a table shows.
package lexicon

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/ebb-sampler/ebb/internal/lazy"
)

// A Header is what the name of a column says of its cells.
type Header struct {
	Role Role
	// Key says that the cells are numbers or codes that name something, as in
	// "store_id". Serial is the weaker hint of "number", which may be a count.
	Key, Serial bool
}

// NamesKeys reports whether the header says that its cells point to one person or record each.
func (h Header) NamesKeys() bool {
	return h.Role == Personal || h.Key && h.Role != Thing && h.Role != Postcode && h.Role != Trait || h.Serial && h.Role == Person
}

// A Role is what a column is about.
type Role int

// The roles of a column.
const (
	Unknown  Role = iota
	Person        // whom rows are about: a patient, a customer
	Handler       // who acts on rows: a clerk, a manager
	Personal      // a name, a contact detail or a number issued to a person
	Birth         // a date of birth
	Trait         // age, sex and the like
	Postcode
	Thing // a product, a place, a class
)

var (
	wordStart = lazy.Regexp(`(\p{Ll})(\p{Lu})|(\p{Lu})(\p{Lu}\p{Ll}{2})`)
	wordGap   = lazy.Regexp(`[^\pL\pN\pM]+`)
)

// Words turns "customerID" and "Customer_id" into "customer id".
func Words(name string) string {
	name = wordGap().ReplaceAllString(wordStart().ReplaceAllString(name, "$1$3 $2$4"), " ")
	return fold(strings.TrimSpace(name))
}

// fold puts text in lower case, and takes the accents off Latin, Greek and Cyrillic letters.
func fold(text string) string {
	plain := strings.Map(func(r rune) rune {
		if r >= 0x300 && r <= 0x36f {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text))
	return norm.NFC.String(plain)
}

// Read returns what a column's name says.
func Read(name string) Header {
	var h Header
	words := split(Words(name))
	if len(words) == 0 {
		return h
	}
	first, last := words[0], words[len(words)-1]
	h.Key = keyWords()[last] || len(words) > 1 && keyWords()[first] && first != "key" && first != "code" && first != "token"
	h.Serial = serialWords()[last] || len(words) > 1 && serialFirst()[first]
	coded := slices.ContainsFunc(words, func(w string) bool { return codeWords()[w] })
	words = slices.DeleteFunc(words, func(w string) bool { return keyWords()[w] || serialWords()[w] || linkWords()[w] })
	if h.Role = roleOf(words); h.Role == Unknown && coded { // a status code is no key
		h.Key = false
	}
	return h
}

// IsLabel reports whether a header says that its cells are the names, codes or descriptions of their rows.
func IsLabel(name string) bool {
	return slices.ContainsFunc(split(Words(name)), func(w string) bool { return labelWords()[w] || nameWords()[w] || codeWords()[w] })
}

// roleOf gives the role of the words that are left once "id" and the like are gone.
func roleOf(words []string) Role {
	has := func(r Role) bool { return slices.ContainsFunc(words, func(w string) bool { return roles()[w] == r }) }
	if len(words) == 0 {
		return Unknown
	}
	last, named := roles()[words[len(words)-1]], slices.ContainsFunc(words, func(w string) bool { return nameWords()[w] })
	rest := slices.DeleteFunc(slices.Clone(words), func(w string) bool { return nameWords()[w] || roles()[w] == Person })
	switch {
	case has(Birth) && !has(Thing):
		return Birth
	case has(Postcode):
		return Postcode
	case last == Personal && !has(Handler), len(words) > 1 && roles()[words[0]] == Personal && len(rest) == 1:
		return Personal
	case last == Thing, has(Thing) && last != Person && last != Handler:
		return Thing
	case last == Handler, has(Handler) && (named || last == Personal):
		return Handler
	case has(Trait):
		return Trait
	case has(Person) && len(rest) == 0, last == Person && len(words) == 2 && !countWords()[words[0]]:
		return Person
	case named && (len(rest) == 0 || len(rest) == 1 && nameParts()[rest[0]]):
		return Personal
	}
	return Unknown
}

// split cuts a header into words. It also cuts compounds, such as "kundennummer",
// "personid" and "顧客番号", whose parts it knows.
func split(header string) []string {
	var words []string
	for word := range strings.FieldsSeq(header) {
		if n := len(words); n > 0 && known(words[n-1]+word) { // "e mail", "post code"
			words[n-1] += word
			continue
		}
		words = append(words, parts(word)...)
	}
	return words
}

func parts(word string) []string {
	const longest = 80
	if known(word) || len(word) > longest {
		return []string{word}
	}
	for i := range word {
		head, tail := word[:i], word[i:]
		if i == 0 || !known(tail) {
			continue
		}
		for _, joint := range []string{"", "s", "n", "en", "e"} {
			if stem, ok := strings.CutSuffix(head, joint); ok && (len(stem) > 2 && known(stem)) {
				return []string{stem, tail}
			}
		}
		if unspaced(tail) || len(tail) >= len("nummer") && serialWords()[tail] {
			return append(parts(head), tail)
		}
	}
	return []string{word}
}

// unspaced reports whether a word is in a script that joins its words.
func unspaced(word string) bool {
	return strings.ContainsFunc(word, func(r rune) bool {
		return unicode.In(r, unicode.Han, unicode.Katakana, unicode.Hangul, unicode.Thai)
	})
}

func known(word string) bool {
	return roles()[word] != Unknown || keyWords()[word] || serialWords()[word] || nameWords()[word] || nameParts()[word]
}
