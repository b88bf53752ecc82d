package rules

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A rule is a statement about some cells of a row.
type rule interface {
	// bind checks the rule against the table's columns, and readies it.
	bind(columns []table.Column) error
	// names lists the columns that the rule speaks of. The last is best drawn last.
	names() []int
	// precedence lists pairs of columns of which the first is best drawn first.
	precedence() [][2]int
	sentence() string
	// judge tells whether a row keeps the rule.
	judge(row []float64) verdict
	// narrow takes values that cannot keep the rule out of the domains of its cells, and
	// returns false if no row can keep it. It need not find them all. Unless the rule is
	// about blanks, it may assume that each of its cells has a value.
	narrow(r *Row) bool
}

// A decider is a rule that computes its last column from the others.
type decider interface {
	rule
	// decide returns that cell, or NaN if the rule leaves it open.
	decide(row []float64) float64
}

// A definition is a rule that computes a hidden column of its own.
type definition interface {
	decider
	hide(s *Set, e *entry)
}

// An opposer is a rule that can narrow domains to the values that break it.
type opposer interface {
	oppose(r *Row) bool
}

type verdict uint8

const (
	moot verdict = iota // the rule says nothing of the row, as a cell is blank
	kept
	broken
)

func keptIf(holds bool) verdict {
	if holds {
		return kept
	}
	return broken
}

// judgeDecided judges a rule that leaves its column open only where an input is blank.
func judgeDecided(d decider, row []float64, column int) verdict {
	v := d.decide(row)
	if isBlank(v) || isBlank(row[column]) {
		return moot
	}
	return keptIf(v == row[column])
}

// An entry is a rule as it is stored. One of its kinds is set.
type entry struct {
	Order       *order       `json:"order,omitempty"`
	Formula     *formula     `json:"formula,omitempty"`
	Lookup      *lookup      `json:"lookup,omitempty"`
	Ladder      *ladder      `json:"ladder,omitempty"`
	Thresholds  *thresholds  `json:"thresholds,omitempty"`
	Comparison  *comparison  `json:"comparison,omitempty"`
	Limits      *limits      `json:"limits,omitempty"`
	Combination *combination `json:"combination,omitempty"`
	Blank       *blank       `json:"blank,omitempty"`
	OneHot      *oneHot      `json:"one_hot,omitempty"`
	Schedule    *schedule    `json:"schedule,omitempty"`
	Part        *datePart    `json:"part,omitempty"`
	Gap         *gap         `json:"gap,omitempty"`
	Echo        *echo        `json:"echo,omitempty"`

	// Near says that a hidden column tells in which rows the rule holds.
	Near bool `json:"near,omitempty"`
	// Broken is the share of real rows that break a near rule, to two digits.
	Broken float64 `json:"broken,omitempty"`

	rule    rule
	columns []int // that the rule names
	flag    int   // the hidden column of a near rule
	watched []int // the columns, and the flag
}

// kinds returns the kinds of rule that are set.
func (e *entry) kinds() []rule {
	return slices.Concat(ifSet(e.Order), ifSet(e.Formula), ifSet(e.Lookup), ifSet(e.Ladder), ifSet(e.Thresholds), ifSet(e.Comparison),
		ifSet(e.Limits), ifSet(e.Combination), ifSet(e.Blank), ifSet(e.OneHot), ifSet(e.Schedule), ifSet(e.Part), ifSet(e.Gap), ifSet(e.Echo))
}

func ifSet[T any, P interface {
	*T
	rule
}](kind P) []rule {
	if kind == nil {
		return nil
	}
	return []rule{kind}
}

// ready binds the rule alone, which is enough to judge rows by it.
func (e *entry) ready(columns []table.Column) error {
	kinds := e.kinds()
	if len(kinds) != 1 {
		return errors.New("it is of no known kind")
	}
	e.rule = kinds[0]
	if err := e.rule.bind(columns); err != nil {
		return err
	}
	e.columns = e.rule.names()
	return nil
}

// bind readies the rule as one of a set, and gives it its hidden column.
func (e *entry) bind(s *Set) error {
	if err := e.ready(s.columns[:s.width]); err != nil {
		return err
	}
	if !(e.Broken >= 0 && e.Broken <= 1) || e.Near && (!e.isStated() || e.Order != nil && e.Order.Least+e.Order.Most > 0) {
		return errors.New("its rate is out of range")
	}
	if !e.isStated() {
		e.rule.(definition).hide(s, e)
		e.columns = e.rule.names()
	}
	e.watched = e.columns
	if e.Near {
		name := "rule " + strconv.Itoa(len(s.hidden)+1) + " holds: " + e.rule.sentence()
		e.flag = s.hide(e, table.Column{Name: name, Kind: table.Boolean, Levels: []string{"false", "true"}})
		e.watched = append(slices.Clone(e.columns), e.flag)
	}
	return nil
}

// isStated reports whether users see the rule. The others only define a hidden column.
func (e *entry) isStated() bool { return e.Gap == nil && (e.Part == nil || !e.Part.Hidden) }

func (e *entry) sentenceWithRate() string {
	if !e.Near {
		return e.rule.sentence()
	}
	return fmt.Sprintf("%s, in all but %.2g%% of rows", e.rule.sentence(), 100*e.Broken)
}

// checkColumns refuses columns that the table lacks, that repeat, or that a test refuses.
func checkColumns(columns []table.Column, suits func(*table.Column) bool, named ...int) error {
	for _, j := range named {
		if j < 0 || j >= len(columns) {
			return fmt.Errorf("there is no column %d", j)
		}
		if !suits(&columns[j]) {
			return fmt.Errorf("column %q is of kind %s, which does not suit the rule", columns[j].Name, columns[j].Kind)
		}
	}
	if len(distinct(named)) < len(named) {
		return errors.New("it names a column twice")
	}
	return nil
}

func isAny(*table.Column) bool        { return true }
func isDate(c *table.Column) bool     { return c.Kind == table.Date }
func isQuantity(c *table.Column) bool { return c.IsNumber() || isDate(c) }
func hasValues(c *table.Column) bool  { return isQuantity(c) || c.HasLevels() }

// isCell reports whether a column can hold a value.
func isCell(c *table.Column, v float64) bool {
	if c.HasLevels() {
		return v >= 0 && v < float64(len(c.Levels)) && v == math.Floor(v)
	}
	return portable.Finite(v)
}

// distinct returns the values in order, each once.
func distinct[T int | float64](values []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

// before pairs each of some columns with one that follows them.
func before(firsts []int, last int) [][2]int {
	var pairs [][2]int
	for _, j := range firsts {
		pairs = append(pairs, [2]int{j, last})
	}
	return pairs
}
