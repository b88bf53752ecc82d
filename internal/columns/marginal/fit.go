package marginal

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/pkg/table"
)

const (
	maxLevelAtoms  = 256 // other levels are on the curve
	maxNumberAtoms = 32
	// maxAverages is about the most knots that are averages.
	maxAverages = 400
)

// Subjects tells when the rows added to it are those of enough subjects.
type Subjects interface {
	Reset()
	Add(row int)
	Enough() bool
	Missing() int // subjects until there are enough
}

// A Cell is one row's value in a column; NaN is a blank.
type Cell struct {
	Value float64
	Row   int32
}

// A tie is all the cells that hold one value.
type tie struct {
	value  float64
	cells  []Cell
	shared bool // by enough subjects
}

// Fit returns the marginal of a column's cells, which it changes. Every level among them
// must be one that may be stored.
func Fit(c *table.Column, cells []Cell, subjects Subjects) (*Marginal, error) {
	filled := slices.DeleteFunc(cells, func(cell Cell) bool { return math.IsNaN(cell.Value) })
	m := &Marginal{Blanks: len(cells) - len(filled), Column: c}
	switch {
	case len(filled) == 0:
	case c.Kind == table.Identifier:
		m.Atoms, m.Counts = []float64{0}, []int{len(filled)}
	default:
		m.fitValues(filled, subjects)
	}
	if len(m.Atoms) == 0 && m.Rest == nil {
		m.Blanks = max(m.Blanks, 1)
	}
	return m, m.Bind(c)
}

func (m *Marginal) fitValues(cells []Cell, subjects Subjects) {
	lists.SortBy(cells, func(c Cell) float64 { return c.Value })
	curve := &Curve{column: m.Column, Step: m.Column.Step()}
	if m.Ordered() {
		curve.fitGrid(cells)
		for i := range cells {
			cells[i].Value = curve.Round(cells[i].Value)
		}
	}
	ties := tiesOf(cells, subjects, !m.Ordered())
	var byCount []*tie
	for k := range ties {
		if ties[k].shared {
			byCount = append(byCount, &ties[k])
		}
	}
	slices.SortStableFunc(byCount, func(a, b *tie) int { return len(b.cells) - len(a.cells) })
	atoms := min(len(byCount), maxLevelAtoms)
	if m.Ordered() {
		atoms = countAtoms(byCount, len(ties), len(cells))
		for _, t := range byCount[min(len(byCount), maxKnots):] {
			t.shared = false
		}
	}
	isAtom := map[*tie]bool{}
	for _, t := range byCount[:atoms] {
		isAtom[t] = true
	}
	var shared, private []tie
	for k, t := range ties {
		switch {
		case isAtom[&ties[k]]:
			m.Atoms, m.Counts = append(m.Atoms, t.value), append(m.Counts, len(t.cells))
		case t.shared:
			shared = append(shared, t)
		default:
			private = append(private, t)
		}
	}
	curve.fitRoundness(private, subjects)
	var all []average
	for _, cluster := range clusters(private, subjects) {
		all = append(all, averages(cluster, cellsIn(private)/maxAverages, subjects)...)
	}
	curve.setKnots(shared, all)
	if len(curve.Values) > 0 {
		m.Rest = curve
	}
}

// tiesOf groups sorted cells by their value.
func tiesOf(cells []Cell, subjects Subjects, allShared bool) (ties []tie) {
	for len(cells) > 0 {
		n := 1
		for n < len(cells) && cells[n].Value == cells[0].Value {
			n++
		}
		t := tie{value: cells[0].Value, cells: cells[:n]}
		subjects.Reset()
		t.shared = allShared || n > 1 && t.countIn(subjects)
		ties, cells = append(ties, t), cells[n:]
	}
	return ties
}

// countIn adds the tie's rows to some subjects, and reports whether there are enough then.
func (t *tie) countIn(subjects Subjects) bool {
	for i := 0; i < len(t.cells) && !subjects.Enough(); i++ {
		subjects.Add(int(t.cells[i].Row))
	}
	return subjects.Enough()
}

// countAtoms says how many of a numeric column's most frequent values are atoms:
// all, if they are few enough to be learnt one by one, and else those that stand
// out from the remaining cells, as zero does in a column that is mostly zero.
func countAtoms(byCount []*tie, distinct, cells int) int {
	if distinct <= 2 || distinct <= maxNumberAtoms && cells >= 16*distinct*distinct {
		return len(byCount)
	}
	for n, t := range byCount {
		count := len(t.cells)
		frequent := count >= cells/25 && (count >= 50 || count >= max(10, cells/5))
		if n == maxNumberAtoms/2 || !frequent || count < 4*(cells/(distinct-n)) {
			return n
		}
		cells -= count
	}
	return len(byCount)
}
