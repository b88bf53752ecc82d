package tabular

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/cells"
	"github.com/ebb-sampler/ebb/internal/columns/rules"
	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/mlp"
	"github.com/ebb-sampler/ebb/internal/vector"
)

// A sampler is one goroutine's scratch space for drawing a block of rows.
type sampler struct {
	*Model
	rows   []row
	active []*row // those of this attempt
	words  []uint32
	recent [256]*row // the last to show a cell, by the slot of its value

	started      *rules.Row // the rules as they stand under startedGiven, if isStarted
	isStarted    bool
	startedGiven []float32
	domains      []rules.Domain

	waiting [2][]*row // for the network in order, and for the one in any order
	evaluator
	law law
}

func newSampler(m *Model) *sampler {
	const maxFeatures = 1 << 20 // of a block
	rows, columns := min(max(maxFeatures/(m.layout.size+1), 12), mlp.BlockRows), len(m.table.Order)
	s := &sampler{Model: m, rows: make([]row, rows), started: m.table.Rules.NewRow()}
	const line = 16 // floats; an odd number of lines for a row spreads the rows over the cache
	s.features = kernel.NewMatrix(rows, (((m.layout.size+frameFeatures*maxAnchors)/line+1)|1)*line)
	for i := range s.rows {
		s.rows[i] = row{
			result: make([]float64, columns), cells: make([]float64, columns), shown: make([]bool, columns), settled: make([]bool, columns),
			index: i, features: s.features.Row(i)[:m.layout.size], rules: m.table.Rules.NewRow(),
		}
	}
	return s
}

// begin hides all the cells of a row but those that follow from what is given.
func (s *sampler) begin(r *row, given []float32) error {
	for j := range r.cells {
		r.result[j], r.cells[j] = math.NaN(), math.NaN()
	}
	clear(r.shown)
	clear(r.settled)
	clear(r.features)
	r.stuck, r.conditions, r.turns, r.turnSum = false, r.conditions[:0], 0, 0
	if len(given) > 0 {
		if err := s.table.Conditions(vector.Resize(&r.conditions, s.table.Columns.Width()), given); err != nil {
			return err
		}
	}
	if !s.isStarted || !slices.Equal(given, s.startedGiven) {
		s.isStarted = false
		if err := s.table.Start(s.started, &s.domains, r.conditions); err != nil {
			return err
		}
		s.isStarted, s.startedGiven = true, append(s.startedGiven[:0], given...)
	}
	r.rules.CopyFrom(s.started)
	for j := 0; j < len(r.cells) && len(given) > 0; j++ {
		v, one := only(r.rules.Domain(j))
		switch r.mode(j) {
		case cells.Exact:
			s.settle(r, j, r.conditions[j].Lo)
		case cells.Unknown:
			r.settled[j] = true
		default:
			if one && (!s.table.Rules.Binds(j) || r.rules.Fix(j, v)) {
				s.settle(r, j, v)
			}
		}
	}
	return nil
}

func (s *sampler) settle(r *row, j int, v float64) {
	r.result[j], r.settled[j] = v, true
	s.show(r, j, v, nil)
}

// show lets the networks see a cell that is hidden. Anchors, if not nil, are its column's own.
func (s *sampler) show(r *row, j int, v float64, anchors []placed) {
	r.cells[j], r.shown[j] = v, true
	h, slot := hint{anchors: anchors, inOrder: s.isInOrder(r, j)}, &s.recent[slotOf(v)+uint8(j)]
	if twin := *slot; twin != nil && twin != r && twin.cells[j] == v && s.layout.marginals[j].Rest != nil {
		h.twin = twin.features
	}
	s.layout.show(r.features, r.cells, r.shown, j, &h)
	*slot = r
	s.count(r, j, 1)
}

// slotOf hashes a value. Counts and prices recur within a block, and so does the work on them.
func slotOf(v float64) uint8 {
	bits := math.Float64bits(v)
	return uint8((bits ^ bits>>32) * 0x9e3779b97f4a7c15 >> 56)
}

func (s *sampler) count(r *row, j, change int) {
	if len(s.layout.needing[j]) > 0 {
		r.turns, r.turnSum = r.turns+change, r.turnSum+change*s.layout.turns[j]
	}
}

func (s *sampler) hide(r *row, j int) {
	r.cells[j], r.shown[j] = math.NaN(), false
	s.layout.hide(r.features, j)
	s.count(r, j, -1)
}

// drawRestricted draws the cells that are given as ranges or alternatives, so that the others
// can follow them. Several such cells each depend on the others' ranges, which sweeps of
// Gibbs sampling take into account.
func (s *sampler) drawRestricted() {
	const sweeps = 6
	var columns []int
	for _, j := range s.table.Order {
		if slices.ContainsFunc(s.active, func(r *row) bool { return r.restricted(j) }) {
			columns = append(columns, j)
		}
	}
	several := func(r *row) bool {
		first := slices.IndexFunc(columns, r.restricted)
		return slices.ContainsFunc(columns[first+1:], r.restricted)
	}
	for sweep := range sweeps {
		for _, j := range columns {
			final := sweep == sweeps-1
			s.reveal(j, final, func(r *row) bool { return r.restricted(j) && (final || several(r)) })
		}
	}
}

// drawEarly draws the cells that the rules want before their turn, because of what is given.
func (s *sampler) drawEarly() {
	if s.table.Chained || !slices.ContainsFunc(s.active, func(r *row) bool { return len(r.rules.Early()) > 0 }) {
		return
	}
	for _, j := range s.table.Order {
		s.reveal(j, true, func(r *row) bool { return slices.Contains(r.rules.Early(), j) })
	}
}

// reveal draws cell j of the rows that want it. Unless final, the cell may be drawn again.
func (s *sampler) reveal(j int, final bool, wants func(*row) bool) {
	bound := s.table.Rules.Binds(j)
	s.waiting[0], s.waiting[1] = s.waiting[0][:0], s.waiting[1][:0]
	for _, r := range s.active {
		if r.settled[j] || r.stuck || !wants(r) {
			continue
		}
		if r.shown[j] {
			s.hide(r, j)
		}
		if v, one := only(r.rules.Domain(j)); one && final {
			r.stuck = bound && !r.rules.Fix(j, v)
			s.settle(r, j, v)
		} else if len(r.conditions) == 0 || s.table.Chained || s.isInOrder(r, j) {
			s.waiting[0] = append(s.waiting[0], r)
		} else {
			s.waiting[1] = append(s.waiting[1], r)
		}
	}
	for k, n := range [2]*network{s.inOrder[j], s.anyOrder[j]} {
		if len(s.waiting[k]) == 0 {
			continue
		}
		outputs := s.evaluate(n, s.waiting[k])
		for i, r := range s.waiting[k] {
			s.setLaw(n, outputs, i)
			v, ok := r.choose(&s.law, j, bound, final)
			r.result[j], r.settled[j], r.stuck = v, final, !ok
			// A best guess is no evidence about other cells, unless a rule makes them follow its value.
			switch {
			case r.mode(j) == cells.Best && (!bound || !n.Ordered()):
			case n.ownAnchors:
				s.show(r, j, v, s.law.anchors)
			default:
				s.show(r, j, v, nil)
			}
		}
	}
}

// setLaw makes the sampler's law that of row i of a network's latest outputs.
func (s *sampler) setLaw(n *network, outputs kernel.Matrix, i int) {
	s.law.head, s.law.anchors = n.head, s.anchors[i*len(n.anchors):][:len(n.anchors)]
	s.law.shares, s.law.means, s.law.logScales = n.split(outputs.Row(i))
}

// isInOrder reports whether the cells that a row shows are just those before column j. No other
// cells, as many as those, have turns with so small a sum.
func (s *sampler) isInOrder(r *row, j int) bool {
	before := s.layout.turns[j]
	return r.turns == before && r.turnSum == before*(before-1)/2
}
