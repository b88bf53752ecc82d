// Package rules finds what holds in every row of a table, and keeps it in new
// rows by restricting what the next cell may be.
//
// Cells are those of a [table.Frame]: a float64 each, NaN for a blank. Columns are
// numbered as in the schema, and the set's hidden columns follow them.
//
// Each kind of rule has a file that says what it means, and one that finds it.
// A [Row] propagates the rules over the domains of its cells, as in constraint programming.
package rules

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// maxRules bounds the work of a row, whatever a file claims.
const maxRules = 20_000

// A Set is the rules of one table. It is stored as JSON. Nothing changes it once it is bound.
type Set struct {
	Rules []*entry `json:"rules,omitempty"`

	columns    []table.Column // the table's, and then the hidden ones
	width      int            // of the table
	hidden     []*entry       // the rule that owns each hidden column
	watchers   [][]int        // for each column, the rules that name it
	decided    []bool
	precedence [][2]int
	probed     []int // the columns whose values Start tries one by one
	nodes      int   // of the longest formula
}

// Bind checks a set that came from a file or a message against its schema, and readies it.
func (s *Set) Bind(schema *table.Schema) error {
	if len(s.Rules) > maxRules {
		return fmt.Errorf("%d rules are more than the limit of %d", len(s.Rules), maxRules)
	}
	*s = Set{Rules: s.Rules, columns: slices.Clone(schema.Columns), width: len(schema.Columns)}
	for k, e := range s.Rules {
		if e == nil {
			return errors.New("a rule is empty")
		}
		if err := e.bind(s); err != nil {
			return fmt.Errorf("rule %d: %w", k+1, err)
		}
	}
	s.watchers, s.decided = make([][]int, len(s.columns)), make([]bool, len(s.columns))
	for k, e := range s.Rules {
		for _, j := range e.watched {
			s.watchers[j] = append(s.watchers[j], k)
		}
		if e.Formula != nil {
			s.nodes = max(s.nodes, len(e.Formula.Of))
			s.decided[e.Formula.Result] = s.decided[e.Formula.Result] || e.Formula.Fit.isEquality()
		}
	}
	s.orderColumns()
	s.chooseProbed()
	return nil
}

// hide adds a hidden column that belongs to a rule, and returns its number.
func (s *Set) hide(owner *entry, c table.Column) int {
	s.columns, s.hidden = append(s.columns, c), append(s.hidden, owner)
	return len(s.columns) - 1
}

// Sentences states each rule in plain words.
func (s *Set) Sentences() []string {
	var sentences []string
	for _, e := range s.Rules {
		if e.isStated() {
			sentences = append(sentences, e.sentenceWithRate())
		}
	}
	return sentences
}

// Hidden describes columns that a model learns and draws like any other, and that no
// output has: the weekday or hour of a date, or whether a near rule holds in the row.
func (s *Set) Hidden() []table.Column { return s.columns[s.width:] }

// HiddenCell returns the cell of hidden column k, counted from 0, for a row of the
// table's own cells. It is NaN if that cannot be told.
func (s *Set) HiddenCell(k int, row []float64) float64 {
	e := s.hidden[k]
	if !e.Near {
		return e.rule.(decider).decide(row)
	}
	if e.rule.judge(row) == broken {
		return 0
	}
	return 1
}

// Precedence lists pairs of columns of which the first is best drawn before the second.
// They form no cycle. Rules hold in any order; this one needs the fewest second draws.
func (s *Set) Precedence() [][2]int { return s.precedence }

// Binds reports whether any rule names a column. A [Row] need not be told of the others.
func (s *Set) Binds(column int) bool { return column < len(s.watchers) && len(s.watchers[column]) > 0 }

// GovernsBlanks reports whether a rule about blanks names a column.
func (s *Set) GovernsBlanks(column int) bool {
	return s.Binds(column) && slices.ContainsFunc(s.watchers[column], func(k int) bool { return s.Rules[k].Blank != nil })
}

// Decides reports whether a formula computes a column. Such a column may leave its
// stored range where given cells put it there.
func (s *Set) Decides(column int) bool { return column < len(s.decided) && s.decided[column] }

// orderColumns takes the rules' wishes in turn, and leaves out any that would close a cycle.
func (s *Set) orderColumns() {
	g := newGraph(len(s.columns))
	for _, e := range s.Rules {
		pairs := e.rule.precedence()
		// The flag precedes them all, as any of them is the last if the others are given.
		for k := 0; e.Near && k < len(e.columns); k++ {
			pairs = append(pairs, [2]int{e.flag, e.columns[k]})
		}
		for _, pair := range pairs {
			if !slices.Contains(g.next[pair[0]], pair[1]) && !g.reaches(pair[1], pair[0]) {
				g.add(pair[0], pair[1])
				s.precedence = append(s.precedence, pair)
			}
		}
	}
}

// chooseProbed picks the columns whose values can fail in ways that intervals do not
// show: the inputs of formulas, and the keys that decide such inputs.
func (s *Set) chooseProbed() {
	inFormula := func(j int) bool {
		return slices.ContainsFunc(s.watchers[j], func(k int) bool { return s.Rules[k].Formula != nil })
	}
	for j := range s.width {
		feeds := func(k int) bool { return s.Rules[k].Lookup != nil && inFormula(s.Rules[k].Lookup.Value) }
		if inFormula(j) && !s.decided[j] || s.columns[j].HasLevels() && slices.ContainsFunc(s.watchers[j], feeds) {
			s.probed = append(s.probed, j)
		}
	}
}

func isBlank(v float64) bool { return math.IsNaN(v) }
