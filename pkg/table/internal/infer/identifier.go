package infer

import (
	"strings"

	"github.com/ebb-sampler/ebb/internal/lazy"
	"github.com/ebb-sampler/ebb/internal/lexicon"
)

// With at most fewValues values, a column is not taken for keys by its name alone.
const fewValues = 20

var (
	// address matches what points to one person or thing, however often it recurs.
	address = lazy.Regexp(`(?i)` + strings.Join([]string{
		`[^\s@]@[^\s@]+\.\pL{2}`,                        // e-mail
		`\b[a-z]{2,8}://\S|^www\.`,                      // URL
		`^\d{1,3}(\.\d{1,3}){3}(:\d+|/\d+)?$`,           // IPv4
		`^[\da-f]{0,4}(:[\da-f]{0,4}){3,7}$`,            // IPv6, MAC
		`^\{?[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}`,    // UUID
		`^(0x)?[\da-f]{16,}$`,                           // hash
		`^[a-z]{2}\d\d( ?[\da-z]{4}){3,}[ \da-z]{0,4}$`, // IBAN
		`^\+?\(?\d([-. ()]{0,2}\d){8,}( ?x\d+)?$`,       // telephone, card or account number
		`^\d+[a-z]?,? .*\b(st|street|ave|avenue|rd|road|lane|ln|drive|dr|blvd|boulevard|way|court|ct|place|square)\b`,
	}, "|"))
	// numberRange is a label, such as 10000-19999, that is no telephone number.
	numberRange = lazy.Regexp(`^\d*00[01]? ?- ?\d*(00|99)$`)
	// key matches a serial number with letters, or a token that mixes letters and digits.
	key = lazy.Regexp(`^\S*(\pL[-_#]?\d{5,}|\d{5,}[-_]?\pL|(\pL+\d+){3,})\S*$`)

	// inText matches an e-mail, network or street address, or a number to call, among other words.
	inText = lazy.Regexp(`(?i)` + strings.Join([]string{
		`[^\s@]@[^\s@]+\.\pL{2}`,
		`(^|[^\w.-])((25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(25[0-5]|2[0-4]\d|1?\d?\d)($|[^\w.])`,
		`\bip(-\d{1,3}){4}\b`,
		`\b([\da-f]{2}[:-]){5}[\da-f]{2}\b|\b[\da-f]{4}:([\da-f]{1,4}:)*:[\da-f]{1,4}\b|\b([\da-f]{1,4}:){7}[\da-f]`,
		`[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}`,
		`\+\d([-. ()]{0,2}\d){9,}|\(\d{3}\) ?\d{3}-\d{4}|\b\d{3}-\d{2,3}-\d{4}\b`,
		`\b\d+[a-z]?,? (\pL+ ){1,3}(street|avenue|road|lane|drive|boulevard|terrace|crescent|close|marg|nagar)\b|\b(apt|suite|flat)\.? \d`,
		`\pL[- ]?(stra(ß|ss)e|str\.|gasse|weg|platz|allee|straat|laan|gatan|vägen|vej|veien|katu|kuja|utca| út|sokak|caddesi) ?\d`,
		`\d,? (rue|avenue|boulevard|chemin|đường) \pL|丁目\d|[路街巷]\d+[号號]|[로길] ?\d`,
		`(^|\s)(calle|avenida|paseo|rua|via|viale|piazza|strada|ulica|jalan|(ul|jl|av|ул|вул|пр|пер)\.) \pL[\pL .]+,? (д\. ?)?\d`,
	}, "|"))

	rowName = lazy.Regexp(`^(|index|row|unnamed 0|index level 0)$`)
	// versionName is over numbers such as 2.1.0.4, which are no network addresses.
	versionName = lazy.Regexp(`(^| )(version|release|build|firmware)$`)
)

// most reports whether a test holds for most values or for most cells.
func most(values []word, test func(string) bool) bool {
	byValue, byCell := 0, 0
	for _, w := range sampleOf(values) {
		if test(w.text) {
			byValue, byCell = byValue+1, byCell+w.count
		} else {
			byValue, byCell = byValue-1, byCell-w.count
		}
	}
	return byValue > 0 || byCell > 0
}

// seldomRecur reports whether the words of a column are too varied to be levels,
// as those of free text are.
func seldomRecur(values []word) bool {
	cells, commonest := 0, 0
	for _, w := range values {
		cells, commonest = cells+w.count, max(commonest, w.count)
	}
	const rare = 3 // times; fewer in a small table
	rareValues, rareCells := countFunc(values, func(w word) bool { return w.count <= rare }), 0
	for _, w := range values {
		if w.count <= min(rare, max(1, cells/20)) {
			rareCells += w.count
		}
	}
	if len(values) > fewValues { // a placeholder in most rows does not make the others less rare
		cells -= commonest
	}
	isProse := func(text string) bool { return strings.Count(text, " ") >= 3 }
	return len(values) > 1 && 2*rareCells > cells || rareValues > 1 && 2*rareValues >= len(values) && most(values, isProse)
}

// identifies reports whether the words of a column point to people or records,
// however often they recur.
func identifies(name string, values []word) bool {
	header := lexicon.Read(name)
	if header.Role == lexicon.Thing { // an article's number names nobody, but a location may be a home
		return !versionName().MatchString(lexicon.Words(name)) && holdsAddresses(values)
	}
	isAddress := func(text string) bool {
		text, _ = plainDigits(text)
		return address().MatchString(text) && !numberRange().MatchString(text)
	}
	return most(values, isAddress) || holdsAddresses(values) || namesPeople(header, values) ||
		len(values) > fewValues && (header.NamesKeys() || header.Role == lexicon.Person || most(values, key().MatchString))
}

// holdsAddresses reports whether a good part of the values have an address in them.
// Fewer are left to the threshold on subjects, as a help desk's number may be.
func holdsAddresses(values []word) bool {
	some := sampleOf(values)
	return 4*countFunc(some, func(w word) bool { return inText().MatchString(w.text) }) >= max(1, len(some))
}

// namesPeople reports whether the values are people's names. A header that speaks
// of people lowers the share that must be recognised.
func namesPeople(header lexicon.Header, values []word) bool {
	var texts []string
	for _, w := range sampleOf(values) {
		texts = append(texts, w.text)
	}
	return lexicon.AreNames(texts, header)
}

// sampleOf returns as many values as a test of them needs.
func sampleOf(values []word) []word { return values[:min(2000, len(values))] }
