package scalar

import (
	"regexp"
	"strings"
)

// Patterns of the units that may stand before and after a number.
const (
	UnitBefore = `[A-Z]{0,2}\p{Sc}\p{Zs}?`
	UnitAfter  = `\p{Zs}?(?:[%\p{Sc}]|°[CF]?|[kmc]m|[km]g|ms|ml)|\p{Zs}[\pL/²³]{1,6}`
)

// harmless matches signs alone, and signed numbers.
var harmless = regexp.MustCompile(`^([-+]+|[=@]|[-+](` + UnitBefore + `)?[\d.,]+([eE][-+]?\d+)?(` + UnitAfter + `)?)$`)

// IsFormula reports whether a spreadsheet would evaluate text.
func IsFormula(text string) bool {
	text = strings.TrimSpace(text)
	return text != "" && strings.IndexByte("=+-@", text[0]) >= 0 && !harmless.MatchString(text)
}
