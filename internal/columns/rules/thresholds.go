package rules

import (
	"errors"
	"math"
	"slices"
	"sort"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// A thresholds rule says that a column changes only where a quantity passes some values, as a grade does with a score.
type thresholds struct {
	Of     int `json:"of"`
	Column int `json:"column"`
	// The column is Cells[0] below Cuts[0], Cells[1] from there to below Cuts[1], and so on.
	Cuts  []float64 `json:"cuts"`
	Cells []float64 `json:"cells"`

	of, column *table.Column
}

func (t *thresholds) bind(columns []table.Column) error {
	if err := errors.Join(checkColumns(columns, hasValues, t.names()...), checkColumns(columns, isQuantity, t.Of)); err != nil {
		return err
	}
	t.of, t.column = &columns[t.Of], &columns[t.Column]
	if len(t.Cuts) == 0 || len(t.Cells) != len(t.Cuts)+1 || !slices.IsSorted(t.Cuts) || slices.ContainsFunc(t.Cells, func(v float64) bool { return !isCell(t.column, v) }) {
		return errors.New("its thresholds do not fit its cells")
	}
	return nil
}

func (t *thresholds) names() []int         { return []int{t.Of, t.Column} }
func (t *thresholds) precedence() [][2]int { return [][2]int{{t.Of, t.Column}} }

func (t *thresholds) sentence() string {
	var cuts []string
	for _, v := range t.Cuts {
		cuts = append(cuts, spellCell(t.of, v))
	}
	return spellName(t.of.Name) + " decides " + spellName(t.column.Name) + ", which changes at " + spellList(cuts, "and")
}

func (t *thresholds) bandOf(v float64) int {
	return sort.Search(len(t.Cuts), func(k int) bool { return t.Cuts[k] > v })
}

func (t *thresholds) decide(row []float64) float64 {
	if isBlank(row[t.Of]) {
		return math.NaN()
	}
	return t.Cells[t.bandOf(row[t.Of])]
}

func (t *thresholds) judge(row []float64) verdict { return judgeDecided(t, row, t.Column) }

// narrow keeps the bands that both domains allow.
func (t *thresholds) narrow(r *Row) bool {
	of, d := &r.domains[t.Of], &r.domains[t.Column]
	first, last := t.bandOf(of.Lo), t.bandOf(of.Hi)
	for first <= last && !d.Allows(t.Cells[first]) {
		first++
	}
	for first <= last && !d.Allows(t.Cells[last]) {
		last--
	}
	if first > last {
		return false
	}
	within := everything
	if first > 0 {
		within.lo = t.Cuts[first-1]
	}
	if last < len(t.Cuts) {
		within.hi = math.Nextafter(t.Cuts[last], math.Inf(-1))
	}
	return r.clip(t.Of, within.lo, within.hi) && r.keepAmong(t.Column, t.Cells[first:last+1])
}
