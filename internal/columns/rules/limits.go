package rules

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A limits rule gives a number a narrower range under some levels of another column, as each grade has its band of pay.
type limits struct {
	By     int     `json:"by"`
	Column int     `json:"column"`
	Ranges []limit `json:"ranges"`

	by, column *table.Column
	spans      []span // for each level
}

// A limit is the range under one level. An end that is nil is open.
type limit struct {
	Level int      `json:"level"`
	Least *float64 `json:"least,omitempty"`
	Most  *float64 `json:"most,omitempty"`
}

func (l *limits) bind(columns []table.Column) error {
	if err := errors.Join(checkColumns(columns, (*table.Column).HasLevels, l.By), checkColumns(columns, (*table.Column).IsNumber, l.Column)); err != nil {
		return err
	}
	l.by, l.column = &columns[l.By], &columns[l.Column]
	l.spans = slices.Repeat([]span{everything}, len(l.by.Levels))
	if len(l.Ranges) == 0 || slices.ContainsFunc(l.Ranges, func(r limit) bool { return !isCell(l.by, float64(r.Level)) }) {
		return errors.New("it has no range, or a level that its column lacks")
	}
	for _, r := range l.Ranges {
		if r.Least != nil {
			l.spans[r.Level].lo = *r.Least
		}
		if r.Most != nil {
			l.spans[r.Level].hi = *r.Most
		}
	}
	return nil
}

func (l *limits) names() []int         { return []int{l.By, l.Column} }
func (l *limits) precedence() [][2]int { return nil }

// sentence spells out the first range, and counts the rest.
func (l *limits) sentence() string {
	first, within := l.Ranges[0], l.spans[l.Ranges[0].Level]
	text := fmt.Sprintf("when %s is %s, %s is ", spellName(l.by.Name), spellCell(l.by, float64(first.Level)), spellName(l.column.Name))
	switch {
	case first.Least == nil:
		text += "at most " + spellCell(l.column, within.hi)
	case first.Most == nil:
		text += "at least " + spellCell(l.column, within.lo)
	default:
		text += spellCell(l.column, within.lo) + " to " + spellCell(l.column, within.hi)
	}
	if len(l.Ranges) > 1 {
		text += ", and it has limits under " + wording.Count(len(l.Ranges)-1, "more level")
	}
	return text
}

func (l *limits) judge(row []float64) verdict {
	if isBlank(row[l.By]) || isBlank(row[l.Column]) {
		return moot
	}
	return keptIf(l.spans[int(row[l.By])].has(row[l.Column]))
}

// narrow keeps the levels whose ranges the number can meet, and the number within those ranges.
func (l *limits) narrow(r *Row) bool {
	by, d := &r.domains[l.By], &r.domains[l.Column]
	levels, hull := r.levels[:len(by.Levels)], span{math.Inf(1), math.Inf(-1)}
	clear(levels)
	for level := int(by.Lo); level <= int(by.Hi); level++ {
		if s := l.spans[level]; s.lo <= d.Hi && d.Lo <= s.hi && bitset(by.Levels).has(level) {
			levels.add(level)
			hull = span{min(hull.lo, s.lo), max(hull.hi, s.hi)}
		}
	}
	return hull.lo <= hull.hi && r.keep(l.By, levels) && r.clip(l.Column, hull.lo, hull.hi)
}
