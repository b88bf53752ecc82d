package rules

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"sort"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// A lookup says that one column, or a pair, decides another.
type lookup struct {
	Keys  []int `json:"keys"`
	Value int   `json:"value"`
	// Entries has the keys and then the value of each entry, sorted by the keys.
	Entries []float64 `json:"entries"`
	// Closed says that no other keys occur. Otherwise they leave the value free.
	Closed bool `json:"closed,omitempty"`

	columns []table.Column
	named   []int
	byKeys  []int // the places of the entries
	byValue []int // the same, sorted by their values
}

func (l *lookup) bind(columns []table.Column) error {
	l.columns, l.named = columns, append(slices.Clone(l.Keys), l.Value)
	if len(l.Keys) < 1 || len(l.Keys) > 2 || len(l.Entries)%len(l.named) != 0 {
		return errors.New("a lookup has the wrong shape")
	}
	if err := checkColumns(columns, hasValues, l.named...); err != nil {
		return err
	}
	width := len(l.named)
	for k, v := range l.Entries {
		if !isCell(&columns[l.named[k%width]], v) {
			return errors.New("a lookup has a cell that its column lacks")
		}
	}
	l.byKeys = nil
	for at := 0; at < len(l.Entries); at += width {
		if at > 0 && slices.Compare(l.Entries[at-width:at-1], l.Entries[at:at+width-1]) >= 0 {
			return errors.New("a lookup is out of order")
		}
		l.byKeys = append(l.byKeys, at)
	}
	l.byValue = slices.Clone(l.byKeys)
	slices.SortStableFunc(l.byValue, func(a, b int) int { return cmp.Compare(l.Entries[a+width-1], l.Entries[b+width-1]) })
	return nil
}

func (l *lookup) names() []int         { return l.named }
func (l *lookup) precedence() [][2]int { return before(l.Keys, l.Value) }

func (l *lookup) sentence() string {
	verb := " decides "
	if len(l.Keys) > 1 {
		verb = " decide "
	}
	return spellList(spellNames(l.columns, l.Keys), "and") + verb + spellName(l.columns[l.Value].Name)
}

func (l *lookup) decide(row []float64) float64 {
	width, first, second := len(l.named), row[l.Keys[0]], row[l.Keys[len(l.Keys)-1]]
	at := width * sort.Search(len(l.byValue), func(k int) bool {
		e := l.Entries[k*width:]
		return e[0] > first || e[0] == first && e[width-2] >= second
	})
	if at == len(l.Entries) || l.Entries[at] != first || l.Entries[at+width-2] != second {
		return math.NaN()
	}
	return l.Entries[at+width-1]
}

func (l *lookup) judge(row []float64) verdict {
	if slices.ContainsFunc(l.named, func(j int) bool { return isBlank(row[j]) }) {
		return moot
	}
	v := l.decide(row)
	if isBlank(v) && !l.Closed {
		return moot
	}
	return keptIf(v == row[l.Value])
}

func (l *lookup) narrow(r *Row) bool {
	if r.gather(l.Keys) {
		v := l.decide(r.cells)
		if isBlank(v) {
			return !l.Closed
		}
		return r.clip(l.Value, v, v)
	}
	if !l.Closed {
		return l.excludeKeys(r)
	}
	supported := l.supported(r)
	for place := range l.named {
		if !r.spares(l.named[place]) && !l.keepSupported(r, place, supported) {
			return false
		}
	}
	return true
}

// supported returns the places of the entries that all the domains allow, in the row's memory.
func (l *lookup) supported(r *Row) []int {
	width := len(l.named)
	key, otherKey, value := &r.domains[l.Keys[0]], &r.domains[l.Keys[width-2]], &r.domains[l.Value]
	candidates := l.within(l.byKeys, 0, key)
	if byValue := l.within(l.byValue, width-1, value); len(byValue) < len(candidates) {
		candidates = byValue
	}
	r.entries = r.entries[:0]
	for _, at := range candidates {
		if e := l.Entries[at : at+width]; key.Allows(e[0]) && (width == 2 || otherKey.Allows(e[1])) && value.Allows(e[width-1]) {
			r.entries = append(r.entries, at)
		}
	}
	return r.entries
}

// within returns those of some entries, which are sorted by one of their cells, in which it lies within a domain's bounds.
func (l *lookup) within(sorted []int, place int, d *Domain) []int {
	sorted = sorted[sort.Search(len(sorted), func(k int) bool { return l.Entries[sorted[k]+place] >= d.Lo }):]
	return sorted[:sort.Search(len(sorted), func(k int) bool { return l.Entries[sorted[k]+place] > d.Hi })]
}

// keepSupported narrows one column to its cells in some entries.
func (l *lookup) keepSupported(r *Row, place int, entries []int) bool {
	column := l.named[place]
	if r.domains[column].isFixed() {
		return len(entries) > 0
	}
	levels, hull := r.levels[:len(r.domains[column].Levels)], span{math.Inf(1), math.Inf(-1)}
	clear(levels)
	for _, at := range entries {
		if v := l.Entries[at+place]; len(levels) > 0 {
			levels.add(int(v))
		} else {
			hull = span{min(hull.lo, v), max(hull.hi, v)}
		}
	}
	if len(levels) > 0 {
		return r.keep(column, levels)
	}
	return hull.lo <= hull.hi && r.clip(column, hull.lo, hull.hi)
}

// excludeKeys takes from the last open key the values whose entries the value's domain forbids.
func (l *lookup) excludeKeys(r *Row) bool {
	width, open, value := len(l.named), 0, &r.domains[l.Value]
	if width > 2 && r.domains[l.Keys[0]].isFixed() {
		open = 1
	}
	other := &r.domains[l.Keys[width-2-open]]
	if width > 2 && !other.isFixed() {
		return true
	}
	for e := range slices.Chunk(l.Entries, width) {
		if (width == 2 || e[1-open] == other.Lo) && !value.Allows(e[width-1]) && !r.exclude(l.Keys[open], e[open]) {
			return false
		}
	}
	return true
}

func (l *lookup) oppose(r *Row) bool {
	if !r.gather(l.Keys) {
		return true
	}
	v := l.decide(r.cells)
	if isBlank(v) {
		return l.Closed
	}
	return r.exclude(l.Value, v)
}
