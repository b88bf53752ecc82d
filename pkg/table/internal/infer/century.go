package infer

import (
	"time"

	"github.com/ebb-sampler/ebb/internal/lexicon"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

// present is the last year of birth that two digits stand for. It is a constant, so
// that a file reads alike on any day.
const present = 2027

// chooseCentury gives years of two digits the century in which they are one run.
func (b *builder) chooseCentury() {
	if !scalar.HasShortYear(b.spellings[0].layout) || b.firstYear != 0 || b.values == 0 {
		return
	}
	var used [100]bool
	for i := range b.rows {
		if v := b.cells.At(i); !scalar.IsBlank(v) {
			used[time.Unix(int64(v), 0).UTC().Year()%100] = true
		}
	}
	births := lexicon.Read(b.name).Role == lexicon.Birth
	first, last := yearsOf(&used, births)
	if b.firstYear = first - (99-last+first)/2; births { // leave room at both ends, for other files
		b.firstYear = min(b.firstYear, present-99)
	}
	if first >= scalar.UsualFirstYear && last < scalar.UsualFirstYear+100 {
		return
	}
	b.stale = true
	for i := range b.spellings {
		b.spellings[i].firstYear = b.firstYear
	}
	wording.Note(b.o.Note, "column %q has years of two digits, which are read as %d to %d; write four digits if they are not", b.name, first, last)
}

// yearsOf returns the first and last of some years, given their last two digits. They
// start after the widest gap, and lie in the past unless they start near the present.
func yearsOf(used *[100]bool, births bool) (first, last int) {
	const leastGap, soon, latest = 3, 5, scalar.UsualFirstYear + 99
	widest := -1
	for year := range 100 {
		gap := 0
		for used[year] && !used[(year+99-gap)%100] {
			gap++
		}
		if used[year] && gap > widest {
			first, widest = 2000+year, gap
		}
	}
	last = first + 99 - widest
	if first > present+soon || last > latest || births && last > present {
		first, last = first-100, last-100
	}
	if widest < leastGap || births && last > present {
		return present - 99, present
	}
	return first, last
}
