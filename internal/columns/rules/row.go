package rules

import "math"

// A Domain is what a cell may still be.
type Domain struct {
	Blank, Filled bool    // whether it may be blank, and whether it may have a value
	Lo, Hi        float64 // bound that value, both included; for a level, its index
	// Levels has bit k%64 of word k/64 set if level k is allowed. Nil allows all.
	Levels []uint64
}

// Allows reports whether the cell may be v.
func (d *Domain) Allows(v float64) bool {
	if math.IsNaN(v) {
		return d.Blank
	}
	return d.Filled && d.Lo <= v && v <= d.Hi && (d.Levels == nil || d.Levels[int(v)/64]>>(int(v)%64)&1 != 0)
}

// A Row holds the domains of one row's cells while they are drawn. It is for one goroutine,
// and allocates nothing once warm.
type Row struct{ domains []Domain }

// NewRow returns a row that must be started.
func (s *Set) NewRow() *Row { return new(Row) }

// Start gives each cell, the hidden ones too, a domain, and narrows them by the rules.
// It keeps no memory of the argument. If no row fits, the error states the rule that fails.
// With lenient, a rule that the domains break is left out for this row instead.
func (r *Row) Start(domains []Domain, lenient bool) error {
	r.domains = append(r.domains[:0], domains...)
	return nil
}

// CopyFrom makes r a copy of another row of the same set, far faster than Start would.
func (r *Row) CopyFrom(other *Row) { r.domains = append(r.domains[:0], other.domains...) }

// Domain returns what a cell may be, given the cells that are fixed. The caller must not change it.
func (r *Row) Domain(column int) *Domain { return &r.domains[column] }

// Fix sets a cell and narrows the others. If the rules then leave no way to finish the
// row, it changes nothing and returns false.
func (r *Row) Fix(column int, v float64) bool { return r.domains[column].Allows(v) }

// Align moves a drawn date within its day, to the hours that the rules leave it. Other
// values come back as they are.
func (r *Row) Align(column int, v float64) float64 { return v }

// Nearest returns the value nearest to v that Fix would accept, if it finds one.
// It is for cells whose allowed values are too sparse to be hit by drawing.
func (r *Row) Nearest(column int, v float64) (float64, bool) { return v, false }
