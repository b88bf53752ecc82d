package lexicon

import (
	"slices"
	"strings"
	"unicode"

	"github.com/ebb-sampler/ebb/internal/lazy"
)

// A likeness says how much a text looks like a person's name.
type likeness int

const (
	unlike   likeness = iota
	possible          // it has the form of one
	likely            // one word, which is a common name
	sure              // a common name, a title or an initial, beside other words
)

// AreNames reports whether the distinct values of a column are people's names.
// No list holds every name, so nearly all must have the form of one, and a good
// part must be known. A header that speaks of people lowers that part.
func AreNames(values []string, header Header) bool {
	var count [sure + 1]int
	for _, text := range values {
		count[likenessOf(text)]++
	}
	all, known := len(values), count[likely]+count[sure]
	switch ofPeople := header.Role == Person || header.Role == Handler || header.Role == Personal; {
	case header.Role == Thing || known == 0:
		return false
	case ofPeople:
		return 2*count[unlike] <= all && 4*known >= all
	case 4*count[unlike] > all+1:
		return false
	}
	// Austin and Charlotte are cities too, so single words need more of a case, and so do few values.
	if all < 15 {
		return count[sure] >= 2 && 10*count[sure] >= 4*all || all >= 5 && 10*known >= 6*all
	}
	return 5*count[sure] >= all || 10*known >= 3*all
}

var (
	nameWord = lazy.Regexp(`^\pL[\pL\pM]*([-'’]\pL[\pL\pM]*)*\.?$`)
	// login is a name as an account spells it: ada.berg or ada_berg2.
	login = lazy.Regexp(`^(\p{Ll}+)[._](\p{Ll}{2,})\d*$`)
	// familyEnding matches the endings that few words but family names have.
	familyEnding = lazy.Regexp(`^...+(s[oe]n|dottir|mann|meier|[aeio]nen|berg|strom|[qk]vist|stra|[sc]k[iy]|wicz|czyk|iak|ova|[ov]ic|escu|eanu|oglu|` +
		`[lnrz]ez|elli|etti|otti|ucci|ini|poulos|akis|shvili|yan|enko|[ое]ва?|[ое]вич|[ое]вна|енко|чук|πουλος|πουλου|ακης|ακη|ιδης|ιδου|زاده|پور)$|^(mc|o')...`)
)

func likenessOf(text string) likeness {
	const longest = 120 // bytes
	if len(text) > longest {
		return unlike
	}
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hangul) }) {
		return eastAsian(strings.Join(strings.Fields(text), ""))
	}
	if match := login().FindStringSubmatch(text); match != nil {
		text = match[1] + " " + match[2]
	}
	words := strings.Fields(strings.ReplaceAll(fold(text), ",", " "))
	if len(words) == 0 || len(words) > 6 || slices.ContainsFunc(words, func(w string) bool { return !nameWord().MatchString(w) || notNames()[strings.TrimSuffix(w, ".")] }) {
		return unlike
	}
	isFamily := func(w string) bool { return familyNames()[w] || familyEnding().MatchString(w) }
	first, last := words[0], words[len(words)-1]
	given, _, _ := strings.Cut(first, "-")
	initial := len(first) == 2 && first[1] == '.'
	switch {
	case len(words) == 1 && (givenNames()[given] || isFamily(first)):
		return likely
	case len(words) == 1:
		return possible
	case givenNames()[given], givenNames()[last], len(words) > 2 && givenNames()[words[1]], isFamily(last), initial, titles()[strings.TrimSuffix(first, ".")], isFamily(first) && (len(last) <= 2 || words[1] == "van" || words[1] == "thi"):
		return sure
	case isFamily(first):
		return likely
	}
	return possible
}

// eastAsian judges a Chinese, Japanese or Korean name, which starts with the family's.
func eastAsian(text string) likeness {
	letters := []rune(text)
	if len(letters) > 6 || slices.ContainsFunc(letters, func(r rune) bool { return !unicode.IsLetter(r) }) ||
		len(letters) > 2 && strings.ContainsRune(placeEndings, letters[len(letters)-1]) || strings.HasSuffix(text, "州") {
		return unlike
	}
	for n := min(3, len(letters)); n > 0; n-- {
		switch given := len(letters) - n; {
		case !eastAsianFamilies()[string(letters[:n])]:
		case given == 0, n == 1 && given == 1: // as are many words of two characters
			return likely
		case given <= 2 || n > 1:
			return sure
		}
	}
	return possible
}
