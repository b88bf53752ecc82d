package rules

import (
	"math"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// A Tally says how often the rows of a table break one rule.
type Tally struct {
	Sentence string   // the rule, without its rate
	Columns  []string // that it names
	Cells    []Cell   // that it quotes
	// Rate is the share of rows that broke it where it was found, to two digits.
	// It is 0 for a rule that new rows always keep.
	Rate float64
	// Broken of the table's Rows break it. A row is not counted if it has a level, or a lookup's
	// key, that the rule's own table lacks.
	Broken, Rows int
	// Breakers lists the rows that break it, if it is a formula that computes a column.
	Breakers []int32
}

// A Cell is a value in a column of the table where a rule was found.
type Cell struct {
	Column int
	Value  float64
}

// quoted returns the cells that a rule's sentence spells out.
func (e *entry) quoted() (cells []Cell) {
	var all []classes
	if e.Blank != nil {
		all = append(all, e.Blank.By)
	}
	if e.Combination != nil {
		all = e.Combination.Sides[:]
	}
	if l := e.Limits; l != nil {
		level := l.Ranges[0].Level
		ends := slices.DeleteFunc([]float64{l.spans[level].lo, l.spans[level].hi}, func(v float64) bool { return math.IsInf(v, 0) })
		all = append(all, classes{l.By, []float64{float64(level)}, l.by}, classes{l.Column, ends, l.column})
	}
	sentence := e.rule.sentence()
	for _, c := range all {
		for _, v := range c.Values {
			if strings.Contains(sentence, spellCell(c.column, v)) {
				cells = append(cells, Cell{c.Column, v})
			}
		}
	}
	return cells
}

// Tally counts the rows of a table that break each rule, in the order of [Set.Sentences].
// Columns are matched by name and levels by text. A rule has no Rows if the table lacks
// one of its columns, or has it as another kind.
func (s *Set) Tally(f *table.Frame) []Tally {
	places := f.Schema.Match(&table.Schema{Columns: s.columns[:s.width]})
	readers := make([]func(int) (float64, bool), s.width)
	for j := range readers {
		if s.Binds(j) {
			readers[j] = cellReader(f, places[j], &s.columns[j])
		}
	}
	var tallies []Tally
	row := make([]float64, s.width)
	for _, e := range s.Rules {
		if !e.isStated() {
			continue
		}
		t := Tally{Sentence: e.rule.sentence(), Cells: e.quoted(), Rate: e.Broken}
		for _, j := range e.columns {
			t.Columns = append(t.Columns, s.columns[j].Name)
		}
		for i := range f.Rows {
			known := true
			for k := 0; k < len(e.columns) && known; k++ {
				row[e.columns[k]], known = readers[e.columns[k]](i)
			}
			if known && e.Lookup != nil {
				known = !isBlank(e.Lookup.decide(row))
			}
			if known {
				t.Rows++
			}
			if !known || e.rule.judge(row) != broken {
				continue
			}
			t.Broken++
			if e.Formula != nil && e.Formula.Fit.isEquality() {
				t.Breakers = append(t.Breakers, int32(i))
			}
		}
		tallies = append(tallies, t)
	}
	return tallies
}

// cellReader returns a function that reads a row's cell at some place as a cell of
// column c, and reports whether it is one.
func cellReader(f *table.Frame, place int, c *table.Column) func(row int) (float64, bool) {
	if place < 0 || f.Schema.IsPoints() {
		return func(int) (float64, bool) { return 0, false }
	}
	from := &f.Schema.Columns[place]
	if !from.HasLevels() || !c.HasLevels() {
		alike := !hasValues(c) || isQuantity(c) && isQuantity(from) && isDate(c) == isDate(from)
		return func(i int) (float64, bool) { return f.At(i, place), alike }
	}
	levels := from.LevelsIn(c)
	return func(i int) (float64, bool) {
		v := f.At(i, place)
		if isBlank(v) || c.Kind == table.Boolean && from.Kind == table.Boolean {
			return v, true
		}
		if k := levels[int(v)]; k >= 0 {
			return k, true
		}
		return math.NaN(), false
	}
}
