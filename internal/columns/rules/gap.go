package rules

import (
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A gap ties the time of a row in a sequence to that of the row before. A hidden column says
// roughly how long the gap is, so that seconds and months are learnt equally well.
type gap struct {
	Previous int `json:"previous"`
	Time     int `json:"time"`
	// Classes has the least and the greatest gap of each class, in steps of the time.
	Classes [][2]float64 `json:"classes"`

	class  int // the hidden column: 0 in a first row, and otherwise 1 + the class
	column *table.Column
}

func (g *gap) bind(columns []table.Column) error {
	if err := checkColumns(columns, isQuantity, g.Previous, g.Time); err != nil {
		return err
	}
	g.column = &columns[g.Time]
	if g.column.Step() <= 0 || len(g.Classes) == 0 || len(g.Classes) > 1000 {
		return errors.New("its gaps are out of range")
	}
	return nil
}

func (g *gap) hide(s *Set, e *entry) {
	c := table.Column{Name: "gap before " + g.column.Name, Kind: table.Category}
	for k := range len(g.Classes) + 1 {
		c.Levels = append(c.Levels, strconv.Itoa(k))
	}
	g.class = s.hide(e, c)
}

func (g *gap) names() []int         { return []int{g.Previous, g.Time, g.class} }
func (g *gap) precedence() [][2]int { return [][2]int{{g.class, g.Time}} }
func (g *gap) sentence() string     { return spellName(g.column.Name) + " follows that of the row before" }

func (g *gap) steps(row []float64) float64 {
	return math.Round((row[g.Time] - row[g.Previous]) / g.column.Step())
}

func (g *gap) decide(row []float64) float64 {
	if isBlank(row[g.Previous]) {
		return 0
	}
	steps := g.steps(row)
	if k := slices.IndexFunc(g.Classes, func(c [2]float64) bool { return c[0] <= steps && steps <= c[1] }); k >= 0 {
		return float64(k + 1)
	}
	return math.NaN()
}

func (g *gap) judge(row []float64) verdict {
	if isBlank(g.steps(row)) {
		return moot
	}
	return keptIf(g.decide(row) == row[g.class])
}

func (g *gap) narrow(r *Row) bool {
	previous, time, class := &r.domains[g.Previous], &r.domains[g.Time], &r.domains[g.class]
	if !previous.isFixed() {
		return true
	}
	step := g.column.Step()
	levels, hull := r.levels[:len(class.Levels)], span{math.Inf(1), math.Inf(-1)}
	clear(levels)
	for k := max(int(class.Lo), 1); k <= int(class.Hi); k++ {
		lo, hi := previous.Lo+float64((g.Classes[k-1][0]-0.5)*step), previous.Lo+float64((g.Classes[k-1][1]+0.5)*step)
		if class.Allows(float64(k)) && lo <= time.Hi && hi >= time.Lo {
			levels.add(k)
			hull = span{min(hull.lo, lo), max(hull.hi, hi)}
		}
	}
	return hull.lo <= hull.hi && r.keep(g.class, levels) && r.clip(g.Time, hull.lo, hull.hi)
}

// addGap keeps the classes of gap that enough subjects share. Their ends are fixed
// beforehand, so they tell of nobody.
func (f *finder) addGap(previous, time int) {
	growth := 1.25
	if f.table.Frame.Rows < 3000 {
		growth = 2
	}
	g := &gap{Previous: previous, Time: time, column: &f.columns[time]}
	var ends []float64
	for end := 0.0; end < 1<<53; end = max(end+1, math.Floor(end*growth)) {
		ends = append(ends, end)
	}
	subjects := make([]*privacy.Counter, len(ends))
	for i := range f.table.Frame.Rows {
		if !f.load(i, []int{previous, time}) || !(g.steps(f.row) >= 0) {
			continue
		}
		k, _ := slices.BinarySearch(ends, g.steps(f.row))
		if k < len(ends) && subjects[k] == nil {
			subjects[k] = f.table.NewCounter(time)
		}
		if k < len(ends) {
			subjects[k].Add(i)
		}
	}
	for k, counted := range subjects {
		if counted != nil && counted.Enough() {
			g.Classes = append(g.Classes, [2]float64{min(ends[max(k, 1)-1]+1, ends[k]), ends[k]})
		}
	}
	if e := (&entry{Gap: g}); f.prepare(e) {
		f.found = append(f.found, e)
	} else if e := (&entry{Order: &order{Low: previous, High: time}}); f.prepare(e) {
		f.found = append(f.found, e)
	}
}
