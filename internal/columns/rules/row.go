package rules

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// A Row holds the domains of one row's cells while they are drawn. It is for one goroutine,
// and allocates nothing once warm.
type Row struct {
	set     *Set
	domains []Domain
	words   []uint64 // the levels of all domains
	off     []bool   // the rules that are left out for this row
	early   []int    // see [Row.Early]

	trail     []change
	wordTrail []wordChange

	queue    []int // of rules to revise
	queued   []bool
	budget   int // of revisions; past it only a cell that becomes fixed wakes rules
	doubtful int // the one cell of the rule in hand that may be blank, or −1
	culprit  int // the rule that failed last

	cells   []float64 // scratch for judging a rule
	spans   []span    // for a formula
	levels  bitset    // for the levels of one column
	entries []int     // for those of a lookup
}

// NewRow returns a row that must be started.
func (s *Set) NewRow() *Row {
	r := &Row{
		set: s, domains: make([]Domain, len(s.columns)), cells: make([]float64, len(s.columns)), spans: make([]span, s.nodes),
		off: make([]bool, len(s.Rules)), queued: make([]bool, len(s.Rules)), doubtful: -1,
	}
	total, most := 0, 1
	for j := range s.columns {
		words := (len(s.columns[j].Levels) + 63) / 64
		total, most = total+words, max(most, words)
	}
	r.words, r.levels = make([]uint64, total), make(bitset, most)
	rest := r.words
	for j := range s.columns {
		if words := (len(s.columns[j].Levels) + 63) / 64; words > 0 {
			r.domains[j].Levels, rest = rest[:words:words], rest[words:]
		}
	}
	return r
}

// Start gives each cell, the hidden ones too, a domain, and narrows them by the rules.
// It keeps no memory of the argument. If no row fits, the error states the rule that fails.
// With lenient, a rule that the domains break is left out for this row instead.
func (r *Row) Start(domains []Domain, lenient bool) error {
	if len(domains) != len(r.domains) {
		return fmt.Errorf("%d domains do not fit %d columns", len(domains), len(r.domains))
	}
	r.overrule(domains)
	for {
		if err := r.load(domains); err != nil {
			return err
		}
		if r.settle() {
			return nil
		}
		if !lenient {
			return errors.New("no such row keeps the rule that " + r.set.Rules[r.culprit].rule.sentence())
		}
		r.off[r.culprit] = true
	}
}

// load copies domains, and fits those of levels to their columns.
func (r *Row) load(domains []Domain) error {
	r.trail, r.wordTrail = r.trail[:0], r.wordTrail[:0]
	for j := range domains {
		d, from, c := &r.domains[j], &domains[j], &r.set.columns[j]
		d.Blank, d.Filled, d.Lo, d.Hi = from.Blank, from.Filled, from.Lo, from.Hi
		for k := range d.Levels {
			d.Levels[k] = math.MaxUint64
		}
		copy(d.Levels, from.Levels)
		if c.HasLevels() {
			d.Lo, d.Hi = math.Ceil(max(d.Lo, 0)), math.Floor(min(d.Hi, float64(len(c.Levels)-1)))
		}
		if d.Levels != nil && d.Lo <= d.Hi {
			d.Lo, d.Hi = bitset(d.Levels).within(d.Lo, d.Hi)
		}
		d.Filled = d.Filled && d.Lo <= d.Hi
		if !d.Filled && !d.Blank && r.set.Binds(j) {
			return fmt.Errorf("no value is left for column %q", c.Name)
		}
	}
	return nil
}

// settle applies every rule to fresh domains. Those that fixed cells break outright
// fail first, so that the blame falls on them.
func (r *Row) settle() bool {
	for k, e := range r.set.Rules {
		if !r.off[k] && !e.Near && r.gather(e.columns) && e.rule.judge(r.cells) == broken {
			r.culprit = k
			return false
		}
	}
	for k := range r.set.Rules {
		r.enqueue(k)
	}
	r.budget = revisions * (4 + len(r.set.Rules))
	return r.propagate() && !slices.ContainsFunc(r.set.probed, func(j int) bool { return !r.probe(j) })
}

// CopyFrom makes r a copy of another row of the same set, far faster than Start would.
func (r *Row) CopyFrom(other *Row) {
	for j := range r.domains {
		d, from := &r.domains[j], &other.domains[j]
		d.Blank, d.Filled, d.Lo, d.Hi = from.Blank, from.Filled, from.Lo, from.Hi
	}
	copy(r.words, other.words)
	copy(r.off, other.off)
	r.early = append(r.early[:0], other.early...)
}

// Domain returns what a cell may be, given the cells that are fixed. The caller must not change it.
// If one level is left, Lo and Hi are both its index.
func (r *Row) Domain(column int) *Domain { return &r.domains[column] }

// Fix sets a cell and narrows the others. If the rules then leave no way to finish the
// row, it changes nothing and returns false.
func (r *Row) Fix(column int, v float64) bool {
	r.trail, r.wordTrail = r.trail[:0], r.wordTrail[:0]
	return r.try(column, v)
}

// try is Fix, and leaves a trail by which it can be undone.
func (r *Row) try(column int, v float64) bool {
	d := &r.domains[column]
	if !d.Allows(v) || d.isFixed() {
		return d.Allows(v)
	}
	m := r.mark()
	r.budget = revisions
	if isBlank(v) {
		r.makeBlank(column)
	} else {
		r.update(column, false, true, v, v)
	}
	if r.propagate() {
		return true
	}
	r.undo(m)
	return false
}

// accepts reports whether Fix would succeed.
func (r *Row) accepts(column int, v float64) bool {
	m := r.mark()
	ok := r.try(column, v)
	r.undo(m)
	return ok
}
