package infer

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

// mixedDates returns a spelling for each order of day and month in which all values
// are dates, though of several layouts.
func (b *builder) mixedDates(values []word) []spelling {
	var all []spelling
	for _, order := range []string{"dmy", "mdy"} {
		if cmp.Or(b.o.DateOrder, order) != order {
			continue
		}
		if layouts := layoutsOf(values, order); layouts != nil {
			main := mainLayout(layouts, values)
			all = append(all, spelling{layout: main, others: layouts})
		}
	}
	return all
}

// layoutsOf returns layouts of whole days that between them read all values, or nil.
func layoutsOf(values []word, order string) (layouts []string) {
	const most = 64
	for _, w := range values {
		reads := func(layout string) bool {
			_, err := time.Parse(layout, w.text)
			return err == nil
		}
		if slices.ContainsFunc(layouts, reads) {
			continue
		}
		known := len(layouts)
		for _, s := range dateSpellings(w.text) {
			if hasDay(s.layout) && !breaksOrder(s.layout, order) && reads(s.layout) {
				layouts = append(layouts, s.layout)
			}
		}
		if len(layouts) == known || len(layouts) > most {
			return nil
		}
	}
	return layouts
}

func hasDay(layout string) bool {
	return strings.Contains(strings.Replace(layout, "2006", "", 1), "2")
}

// mainLayout returns the layout in which a mixed column is written. It is the commonest,
// of those that show the time as finely as more than a few cells do.
func mainLayout(layouts []string, values []word) string {
	fineness := func(layout string) int { return strings.Count(layout, "04") + strings.Count(layout, "05") }
	step, all := len(values)/2000+1, 0
	counts, ofFineness := map[string]int{}, [3]int{}
	for i := 0; i < len(values); i += step {
		finest := 0
		for _, layout := range layouts {
			if _, err := time.Parse(layout, values[i].text); err == nil {
				counts[layout], finest = counts[layout]+values[i].count, fineness(layout)
			}
		}
		all, ofFineness[finest] = all+values[i].count, ofFineness[finest]+values[i].count
	}
	wanted := 2
	for wanted > 0 && 20*ofFineness[wanted] < all {
		wanted--
	}
	fit := slices.DeleteFunc(slices.Clone(layouts), func(layout string) bool { return fineness(layout) != wanted })
	return slices.MaxFunc(fit, func(a, b string) int { return counts[a] - counts[b] })
}

// inMainLayout spells a date of one of the other layouts as the column does.
func (s *spelling) inMainLayout(cell string) (time.Time, bool) {
	for _, layout := range s.others {
		if t, err := time.Parse(layout, cell); err == nil {
			shown, err := time.Parse(s.layout, t.Format(s.layout))
			if scalar.HasShortYear(layout) {
				return scalar.InCentury(shown, layout, s.firstYear), err == nil
			}
			return shown.AddDate(t.Year()-shown.Year(), 0, 0), err == nil
		}
	}
	return time.Time{}, false
}

// firstNonDate returns the first of some values that is no date in any layout, or else
// the first cell that did not fit those above it.
func (b *builder) firstNonDate(values []word) cellAt {
	for _, w := range sampleOf(values) {
		if !isBlankNumber(w.text) && !isZeroDate(w.text) && !isDigits(w.text) && dateSpellings(w.text) == nil {
			return w.cellAt
		}
	}
	return b.stray
}
