package tabular

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/rules"
	"github.com/ebb-sampler/ebb/internal/portable"
)

// A scorer is one goroutine's scratch space for scoring a block of rows. It reveals their own
// cells where a sampler would draw new ones.
type scorer struct {
	*sampler
	findings []findings // of each row
	sources  []rules.Source
	rare     []float64 // for each column, the share of real cells that the model cannot give
	once     float64   // the share of one real row
}

// findings are what is known of a row's cells, the hidden ones too. The row's result has their values.
type findings struct {
	known     []bool
	readings  []reading // of the cells that the networks are shown
	surprises []float64
	breaches  []rules.Breach
}

func newScorer(m *Model) *scorer {
	rows, columns := m.learntRows(), len(m.table.Order)
	s := &scorer{sampler: newSampler(m), once: 1 / (rows + 1)}
	for range s.rows {
		s.findings = append(s.findings, findings{known: make([]bool, columns), readings: make([]reading, columns), surprises: make([]float64, columns)})
	}
	for j, column := range m.table.Marginals {
		s.rare = append(s.rare, (rows-float64(column.Blanks)-column.Filled()+1)*s.once)
		if m.withheld(j).Values {
			s.rare[j] = 1
		}
	}
	for k := range m.table.Rules.Hidden() {
		s.sources = append(s.sources, m.table.Rules.SourceOf(k))
	}
	return s
}

// scoreBlock scores the rows whose cells are given row by row.
func (s *scorer) scoreBlock(dst []Score, values []float64, known []bool) {
	width := s.table.Columns.Width()
	s.active = s.active[:0]
	for i := range dst {
		s.load(&s.rows[i], values[i*width:][:width], known[i*width:][:width])
		s.active = append(s.active, &s.rows[i])
	}
	for _, j := range s.table.Order {
		s.eachLaw(s.inOrder[j], s.active, func(r *row) { dst[r.index].LogLikelihood += s.revealOwn(r, j) })
	}
	for j := range width {
		s.eachLaw(s.givenRest(j), s.active, func(r *row) { s.weigh(r, j) })
	}
	for i, r := range s.active {
		s.conclude(&dst[i], r)
	}
}

// load hides all the cells of a row, and keeps their values in its result.
func (s *scorer) load(r *row, values []float64, known []bool) {
	_ = s.begin(r, nil) // rules that no row can keep leave its cells unrestricted
	f := &s.findings[r.index]
	copy(r.result, values)
	copy(f.known, known)
	clear(f.surprises)
	for k, source := range s.sources {
		j := len(values) + k
		r.result[j] = s.table.Rules.HiddenCell(k, values)
		f.known[j] = !math.IsNaN(r.result[j]) && !slices.ContainsFunc(source.Columns, func(j int) bool { return !known[j] })
	}
	f.breaches = s.table.Rules.Breaches(f.breaches[:0], values, known)
}

// eachLaw calls visit on some rows, with the sampler's law set to that of a network for the row.
func (s *scorer) eachLaw(n *network, rows []*row, visit func(*row)) {
	outputs := s.evaluate(n, rows)
	for i, r := range rows {
		s.setLaw(n, outputs, i)
		visit(r)
	}
}

// isNovel reports whether a cell is of a kind that its column's law has no place for.
func (s *scorer) isNovel(r *row, j int) bool {
	m, v := s.table.Marginals[j], r.result[j]
	switch {
	case !s.findings[r.index].known[j]:
		return true
	case math.IsNaN(v):
		return m.Blanks == 0
	}
	return m.Filled() == 0 || m.Rest == nil && m.Nearest(v) != v
}

// revealOwn shows a row's cell, and returns the logarithm of its chance. A cell
// that breaks a rule counts as if there were none, and restricts no later cell.
func (s *scorer) revealOwn(r *row, j int) float64 {
	f, v, hidden := &s.findings[r.index], r.result[j], j-s.table.Columns.Width()
	if s.isNovel(r, j) {
		if hidden >= 0 {
			return 0
		}
		f.surprises[j] -= portable.Log(s.rare[j])
		if s.rare[j] == s.once { // no real row had such a cell, so it counts like a broken rule that the networks confirm
			f.surprises[j] -= portable.Log(s.once)
		}
		return portable.Log(s.rare[j])
	}
	c := &f.readings[j]
	*c = read(s.law.head, v)
	d := r.rules.Domain(j)
	allowed := d.Allows(v) && c.beyond == 1
	var chance float64
	if allowed {
		chance = s.law.chanceWithin(c, d)
	} else {
		chance = s.law.massAt(c) * c.beyond
	}
	if allowed && s.table.Rules.Binds(j) {
		r.rules.Fix(j, v)
	}
	r.cells[j], r.shown[j] = v, true
	s.layout.show(r.features, r.cells, r.shown, j, &hint{})
	if hidden >= 0 && !s.sources[hidden].Flag {
		f.blame(s.sources[hidden].Columns, portable.Log(c.share/max(s.law.massAt(c), s.once*c.share)))
		if s.sources[hidden].Rhythm { // the date's own chance is spread over all its hours and days
			chance /= c.share
		}
	}
	return portable.Log(max(chance, 1e-300)) - portable.Log(c.width)
}

func (f *findings) blame(columns []int, surprise float64) {
	for _, j := range columns {
		f.surprises[j] += surprise
	}
}

// givenRest returns the network that knows most about a cell when all the others are shown.
func (s *scorer) givenRest(j int) *network {
	if n := s.anyOrder[j]; n != nil && n.Width > 0 {
		return n
	}
	return s.inOrder[j]
}
