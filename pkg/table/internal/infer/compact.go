package infer

import (
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/lazy"
	"github.com/ebb-sampler/ebb/internal/lexicon"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

const compactDate, compactMonth = "20060102", "200601"

// compactLayouts have only digits, so a cell that fits one may be a number or a key.
var compactLayouts = []string{compactDate, "01022006", "02012006", compactMonth, "20060102150405", "200601021504"}

var dateName = lazy.Regexp(`(^| )(date|day|dob)( |$)`)

// suggestCompact returns the layouts of digits alone. They are guesses, unless the
// user or the column's name speaks of dates.
func (b *builder) suggestCompact() []spelling {
	known := b.wantsDates() || dateName().MatchString(lexicon.Words(b.name))
	header := lexicon.Read(b.name)
	keys := header.NamesKeys() || header.Key || header.Serial || header.Role == lexicon.Postcode || header.Role == lexicon.Person
	if keys && !known {
		return nil
	}
	var all []spelling
	for _, layout := range compactLayouts {
		all = append(all, spelling{layout: layout, guessed: !known, recent: !known || layout != compactDate})
	}
	return all
}

// isRecent reports whether digits that can be read as a year are likely to be one.
// The last day of 9999 is how databases say "no end".
func isRecent(year int) bool { return year >= 1850 && year <= 2150 || year == 9999 }

// isNoDate reports whether a cell is what programs write for no date, such as 0 or 0000-00-00.
func (s *spelling) isNoDate(cell string) bool {
	if s.layout == "" || cell[0] != '0' && cell[0] != '9' {
		return false
	}
	if isDigits(s.layout) {
		return strings.Trim(cell, "0") == "" || cell == "99999999"
	}
	return isZeroDate(cell)
}

func isZeroDate(cell string) bool {
	return cell == "0000-00-00" || cell == "0000-00-00 00:00:00" || cell == "00/00/0000" || cell == "00.00.0000"
}

// showsDates reports whether too many different cells fit a layout of digits for that
// to be chance. Of the numbers near a date, 4% are dates too, and 12% near a month.
func (b *builder) showsDates() bool {
	enough := 3
	if b.spellings[0].layout == compactMonth {
		enough = 6
	}
	var seen []float64
	for i := 0; i < b.rows && len(seen) < enough; i++ {
		if v := b.cells.At(i); !scalar.IsBlank(v) && !slices.Contains(seen, v) {
			seen = append(seen, v)
		}
	}
	return len(seen) == enough
}

// giveUp strikes out some spellings, of which the first was in use.
func (b *builder) giveUp(which func(spelling) bool) {
	b.spellings, b.stale = slices.DeleteFunc(b.spellings, which), true
}
