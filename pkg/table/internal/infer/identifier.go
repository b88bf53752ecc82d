package infer

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

// With at most fewValues values, a column is not taken for keys by its name alone.
const fewValues = 20

var (
	// address matches what points to one person or thing, however often it recurs.
	address = regexp.MustCompile(`(?i)` + strings.Join([]string{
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
	numberRange = regexp.MustCompile(`^\d*00[01]? ?- ?\d*(00|99)$`)
	// key matches a serial number with letters, or a token that mixes letters and digits.
	key = regexp.MustCompile(`^\S*(\pL[-_#]?\d{5,}|\d{5,}[-_]?\pL|(\pL+\d+){3,})\S*$`)

	keyName = regexp.MustCompile(`(^| )(id|uuid|guid|key|token|ssn|iban|mrn|passport|password|e ?mail|(tele)?phone|address|` +
		`surname|(first|last|full|given|family|user|customer|client|patient|employee) ?name|(user|customer|order|patient)id)$|^(id .*|name)$`)
	serialName = regexp.MustCompile(`(^| )(number|no|nr)$`)
	rowName    = regexp.MustCompile(`^(|index|row|unnamed 0|index level 0)$`)
	dateName   = regexp.MustCompile(`(^| )(date|day|dob)( |$)`)

	wordStart = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	wordGap   = regexp.MustCompile(`[^\pL\pN]+`)
)

// nameWords turns "customerID" and "Customer_id" into "customer id".
func nameWords(name string) string {
	name = wordGap.ReplaceAllString(wordStart.ReplaceAllString(name, "$1 $2"), " ")
	return strings.ToLower(strings.TrimSpace(name))
}

// identifies reports whether the words of a column are keys or free text.
func identifies(name string, values []word) bool {
	cells, commonest := 0, 0
	for _, w := range values {
		cells, commonest = cells+w.count, max(commonest, w.count)
	}
	// most reports whether a test holds for most values or for most cells.
	most := func(test func(string) bool) bool {
		const sample = 2000
		some := values[:min(sample, len(values))]
		byValue, byCell := 0, 0
		for _, w := range some {
			if test(w.text) {
				byValue, byCell = byValue+1, byCell+w.count
			} else {
				byValue, byCell = byValue-1, byCell-w.count
			}
		}
		return byValue > 0 || byCell > 0
	}
	const rare = 3 // times; fewer in a small table
	rareValues, rareCells := countFunc(values, func(w word) bool { return w.count <= rare }), 0
	for _, w := range values {
		if w.count <= min(rare, max(1, cells/20)) {
			rareCells += w.count
		}
	}
	many := len(values) > fewValues
	if many { // a placeholder in most rows does not make the others less rare
		cells -= commonest
	}
	isProse := func(text string) bool { return strings.Count(text, " ") >= 3 }
	isAddress := func(text string) bool { return address.MatchString(text) && !numberRange.MatchString(text) }
	return len(values) > 1 && 2*rareCells > cells ||
		rareValues > 1 && 2*rareValues >= len(values) && most(isProse) ||
		most(isAddress) ||
		many && (keyName.MatchString(nameWords(name)) || most(key.MatchString))
}

// holdsKeys reports whether a column of whole numbers names rows or people
// rather than measuring them.
func (b *builder) holdsKeys() bool {
	const (
		placeholders = 3      // of the least values, such as −1 and 0, may stand for no key
		enough       = 20_000 // different values are rare however long the file is
	)
	values := make([]float64, 0, b.values)
	for i := range b.rows {
		if v := b.cells.At(i); !scalar.IsBlank(v) {
			values = append(values, v)
		}
	}
	slices.Sort(values)
	values = slices.CompactFunc(values, func(v, w float64) bool { return v == w && v <= 0 })
	n := len(values)
	median, spread := values[n/2], values[3*n/4]-values[n/4]
	values = slices.Compact(values)
	distinct := len(values)
	low, high := values[min(placeholders, distinct-1)], values[distinct-1]
	name, many := nameWords(b.name), distinct > fewValues
	isTime := low > 6e8 && high < 2.2e9 || low > 6e11 && high < 2.2e12 // Unix seconds or milliseconds
	switch {
	case distinct == 1:
		return false
	case keyName.MatchString(name):
		return many || distinct == n
	case low < 0:
		return false
	case serialName.MatchString(name):
		return many && (4*distinct > min(n, enough) || low >= 1e4)
	case rowName.MatchString(name) || b.headerless && b.position == 0 && many && values[0] >= 0 && values[0] <= 1 && high < float64(b.rows+1):
		return distinct == b.values
	case isTime || !many:
		return false
	case low >= 1e8: // as long as a telephone or account number
		return true
	}
	// With no name to go by: long, nearly all different, and issued in a run.
	return b.headerless && low >= 1e5 && 10*distinct >= 9*min(n, enough) && spread < median/20
}
