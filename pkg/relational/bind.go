package relational

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// bind works out how the variables of new rows are spelled, and what each table must keep.
func (m *Model) bind() error {
	if err := m.validateLinks(); err != nil {
		return err
	}
	lengths := m.lengths()
	for t, p := range m.Tables {
		if p.Copy != nil {
			p.schema, p.columns = p.Copy, copiedRows(p.copied, p.Parents).columns
		} else if p.Rows > 0 {
			m.bindOwn(t, lengths[t])
		}
	}
	for _, late := range []bool{false, true} {
		for _, t := range m.generated() {
			if err := m.bindInherited(t, late); err != nil {
				return err
			}
		}
	}
	for _, t := range m.generated() {
		if err := m.bindSchema(t); err != nil {
			return err
		}
	}
	return m.validateFeatures()
}

// generated lists the tables that get new rows, each after its parents.
func (m *Model) generated() []int {
	return slices.DeleteFunc(slices.Clone(m.Order), func(t int) bool { return !m.Tables[t].isGenerated() })
}

// lengths returns the most characters of each column, which are also those of any that repeats it.
func (m *Model) lengths() [][]int {
	lengths := make([][]int, len(m.Tables))
	for t, described := range m.Catalog.Tables {
		for _, c := range described.Columns {
			lengths[t] = append(lengths[t], c.Room())
		}
	}
	for _, t := range slices.Backward(m.generated()) {
		for j, o := range m.Tables[t].Origins {
			if o.From != nil && lengths[t][j] > 0 {
				source := &lengths[m.follow(t, o.From.Path)][o.From.Index]
				*source = min(cmp.Or(*source, lengths[t][j]), lengths[t][j])
			}
		}
	}
	return lengths
}

func (m *Model) bindOwn(t int, lengths []int) {
	p := m.Tables[t]
	p.learnColumns()
	for j, o := range p.Origins {
		c := cmp.Or(o.Column, p.columns[cell(j)])
		if c != nil && c.Kind == table.Identifier {
			c = new(c.Within(lengths[j], m.keepsKey(t, j)))
		}
		p.columns[cell(j)] = c
		if c == nil {
			delete(p.columns, cell(j))
		}
	}
	implied := map[variable]*table.Column{{Kind: positionKind}: whole, {Kind: remainingKind}: whole}
	for _, c := range m.children(t) {
		implied[count(c)] = whole
	}
	for k, d := range p.Links {
		implied[linked(k)] = truth
		if d.Depths != nil {
			implied[linked(k)] = whole
		}
	}
	maps.Copy(implied, p.columns)
	p.columns = implied
}

func (m *Model) keepsKey(t, column int) bool {
	return slices.ContainsFunc(m.Catalog.Tables[t].Keys(), func(key []int) bool { return m.keeper(t, key) == column })
}

// keeper returns a column that keeps a key unique by itself, as its cells are serial or made up, or −1.
func (m *Model) keeper(t int, key []int) int {
	p := m.Tables[t]
	for _, j := range slices.Backward(key) {
		c, stays := cmp.Or(p.Origins[j].Column, p.columns[cell(j)]), slices.ContainsFunc(p.Runs, func(r run) bool { return r.Column == j })
		if p.Origins[j].Serial > 0 || p.Origins[j].From == nil && c != nil && c.Kind == table.Identifier && !stays {
			return j
		}
	}
	return -1
}

func (m *Model) bindInherited(t int, late bool) error {
	p := m.Tables[t]
	for j, o := range p.Origins {
		if o.From == nil || m.isLate(t, j) != late {
			continue
		}
		source := m.Tables[m.follow(t, o.From.Path)].columns[o.From.variable]
		if source == nil {
			return errDamaged
		}
		c := *source
		c.Name = m.Catalog.Tables[t].Columns[j].Name
		p.columns[cell(j)] = &c
	}
	return nil
}

func (m *Model) bindSchema(t int) error {
	p, described := m.Tables[t], &m.Catalog.Tables[t]
	p.schema, p.checks, p.lateChecks = new(table.Schema), nil, nil
	if m.Joined && t == len(m.Tables)-1 {
		p.schema.Headerless, p.schema.Header = m.Header.Headerless, m.Header.Header
	}
	for j := range p.Origins {
		if p.columns[cell(j)] == nil {
			return errDamaged
		}
		p.schema.Columns = append(p.schema.Columns, *p.columns[cell(j)])
	}
	for _, check := range parseChecks(described) {
		if slices.ContainsFunc(check.Columns(), func(j int) bool { return m.isLate(t, j) }) {
			p.lateChecks = append(p.lateChecks, check)
		} else {
			p.checks = append(p.checks, check)
		}
	}
	if len(p.Origins) == 0 { // a subject of whom nothing is constant
		return nil
	}
	return p.schema.Validate()
}
