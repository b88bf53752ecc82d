package scalar

import (
	"strings"

	"github.com/ebb-sampler/ebb/internal/lazy"
)

// Patterns of the units that may stand before and after a number.
const (
	UnitBefore = `[A-Z]{0,2}\p{Sc}\p{Zs}?|(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|BRL|MXN|ZAR|Rs\.?|Rp|kr\.?)\p{Zs}`
	UnitAfter  = `\p{Zs}?(?:[%‰\p{Sc}円元원]|°[CF]?|[kmc]m|[km]g|ms|ml)|\p{Zs}[\pL/²³]{1,6}`
)

// harmless matches signs alone, and signed numbers.
var harmless = lazy.Regexp(`^([-+]+|[=@]|[-+](` + UnitBefore + `)?[\d.,]+([eE][-+]?\d+)?(` + UnitAfter + `|\pL[\pL/²³]{1,5}|[\p{Ll}\p{Lo}])?)$`)

// IsFormula reports whether a spreadsheet would evaluate text.
func IsFormula(text string) bool {
	text = strings.TrimSpace(text)
	return text != "" && strings.IndexByte("=+-@", text[0]) >= 0 && !harmless().MatchString(text)
}
