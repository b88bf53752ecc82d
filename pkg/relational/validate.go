package relational

import (
	"errors"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/table"
)

var errDamaged = errors.New("the model's plan does not fit its tables")

// maxRows bounds the rows that a model's table may claim.
const maxRows = 1<<31 - 1

func within(k, n int) bool { return k >= 0 && k < n }

func allWithin(ks []int, n int) bool {
	return !slices.ContainsFunc(ks, func(k int) bool { return !within(k, n) })
}

// validateLinks checks that a model's plans name tables, columns and links that there are,
// and that tables come after their parents.
func (m *Model) validateLinks() error {
	n := len(m.Catalog.Tables)
	if n == 0 || len(m.Tables) != n || slices.Contains(m.Tables, nil) || len(m.Order) != n || m.Joined && m.Header == nil {
		return errDamaged
	}
	for t, p := range m.Tables {
		described := &m.Catalog.Tables[t]
		if !slices.Contains(m.Order, t) || len(p.Origins) != len(described.Columns) || len(p.Links) != len(described.ForeignKeys) {
			return errDamaged
		}
	}
	for t, p := range m.Tables {
		if !within(p.Rows, maxRows) || !within(p.Unowned, p.Rows+1) || !within(p.Owner+1, len(p.Links)+1) || !allWithin(p.Choices, len(p.Links)) ||
			!within(p.Time+1, len(p.Origins)+1) || !m.hasParents(t) {
			return errDamaged
		}
		for _, o := range p.Origins {
			if o.From != nil && (len(o.From.Path) == 0 || !m.leads(t, o.From.Path) || o.From.Kind != cellKind || o.From.Sibling+o.From.Part != "" ||
				!within(o.From.Index, len(m.Tables[m.follow(t, o.From.Path)].Origins))) {
				return errDamaged
			}
		}
	}
	return nil
}

// hasParents reports whether the parents of a table's rows are there before them.
func (m *Model) hasParents(t int) bool {
	p := m.Tables[t]
	for _, k := range p.early() {
		if parent := m.key(t, k).Parent; slices.Index(m.Order, parent) >= slices.Index(m.Order, t) || m.Tables[parent].Rows == 0 {
			return false
		}
	}
	if p.Copy == nil {
		return p.Owner < 0 || m.Tables[m.key(t, p.Owner).Parent].isGenerated()
	}
	for k, parents := range p.Parents {
		if k >= len(p.Links) || len(parents) != p.Rows || slices.Max(parents) >= int32(m.Tables[m.key(t, k).Parent].Rows) {
			return false
		}
	}
	return len(p.Parents) == len(p.Links) && p.copied.Rows == p.Rows && len(p.Copy.Columns) == len(p.Origins)
}

// leads reports whether a path can be followed from a table.
func (m *Model) leads(t int, path []int) bool {
	for _, k := range path {
		if !within(k, len(m.Tables[t].Links)) || m.Tables[m.key(t, k).Parent].Rows == 0 {
			return false
		}
		t = m.key(t, k).Parent
	}
	return true
}

// has reports whether new rows of a table have some features.
func (m *Model) has(t int, features ...feature) bool {
	return !slices.ContainsFunc(features, func(f feature) bool {
		if !m.leads(t, f.Path) {
			return true
		}
		c := m.Tables[m.follow(t, f.Path)].columns[f.variable]
		return c == nil && (f.Kind != rowKind || f.Part != "") || f.Part != "" && c.Kind != table.Date
	})
}

func (m *Model) validateFeatures() error {
	for _, t := range m.generated() {
		p := m.Tables[t]
		ok := !slices.ContainsFunc(p.drawn(), func(f feature) bool { return len(f.Path) > 0 }) && allWithin(p.Scattered, len(p.Origins))
		for _, s := range p.steps() {
			ok = ok && m.has(t, slices.Concat(s.Context, s.Drawn)...)
		}
		for k, d := range p.Links {
			ok = ok && len(d.Same) <= mostSame && len(d.Traits) <= mostTraits && !slices.ContainsFunc(d.Depths, func(n int) bool { return n < 0 })
			ok = ok && (d.Level == nil || within(d.Level.Column, len(p.Origins)))
			for _, f := range d.Traits {
				ok = ok && m.has(t, f.through(k))
			}
			for _, both := range slices.Concat(d.Same, d.Apart, d.Before, d.After) {
				ok = ok && m.has(t, both.Row, both.Parent.through(k))
			}
		}
		for _, r := range p.Runs {
			ok = ok && within(r.Column, len(p.Origins)) && allWithin(r.Constant, len(p.Origins))
		}
		for _, a := range p.Aggregates {
			ok = ok && within(a.Column, len(p.Origins)) && within(a.Plus+1, len(p.Origins)+1) && slices.Contains(m.children(t), child{a.Table, a.Link}) &&
				allWithin(append(slices.Clone(a.Factors), max(a.Discount, 0)), len(m.Tables[a.Table].Origins)) &&
				(a.Less == nil || within(*a.Less, len(m.Tables[a.Table].Origins)))
		}
		if !ok {
			return errDamaged
		}
	}
	return nil
}
