package relational

import (
	"context"
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/cells"
	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/internal/columns/rules"
	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// planSteps finds the context, the protection and the rules of a table's steps.
func (l *learner) planSteps(ctx context.Context, t int) (err error) {
	p := l.Tables[t]
	wishes, drawn := l.planChoices(t), l.drawn(t)
	siblings := l.fromSiblings(t, slices.Concat(wishes, drawn))
	if len(wishes) > 0 && p.Rows >= l.minSubjects() {
		p.Choose = &step{Drawn: wishes, Context: l.chooseContext(t, slices.Concat(l.inherited(t, p.owners()), siblings), wishes)}
		if err := l.fit(ctx, t, p.Choose); err != nil {
			return err
		}
	}
	if len(drawn) > 0 && p.Rows >= l.minSubjects() {
		p.Draw = &step{Drawn: drawn, Context: l.chooseContext(t, slices.Concat(l.inherited(t, p.early()), siblings), drawn)}
		if err := l.fit(ctx, t, p.Draw); err != nil {
			return err
		}
	}
	p.learnColumns()
	for j := range p.Origins {
		if c := p.columns[cell(j)]; p.Origins[j].isDrawn() && (c == nil || c.HasLevels() && len(c.Levels) == 0) {
			p.Origins[j] = l.standIn(t, j)
		}
	}
	p.Scattered = l.findScattered(t)
	return nil
}

// makeUp turns the columns that protection will make up into identifiers, so that nothing is planned on their cells.
func (l *learner) makeUp(t int) error {
	p, r := l.Tables[t], l.tables[t]
	cells := slices.DeleteFunc(l.drawn(t), func(f feature) bool { return f.Kind != cellKind })
	if len(cells) == 0 || p.Rows < l.minSubjects() {
		return nil
	}
	private, err := l.protect(t, &step{Drawn: cells})
	if err != nil {
		return err
	}
	for k, f := range cells {
		if c := &private.Frame.Schema.Columns[k]; c.Kind == table.Identifier && r.columns[f.variable].Kind != table.Identifier {
			r.columns[f.variable] = c
			classes := slices.Compact(lists.SortedFilled(r.cells[f.variable]))
			for i, v := range r.cells[f.variable] {
				if class, filled := slices.BinarySearch(classes, v); filled {
					r.cells[f.variable][i] = float64(class)
				}
			}
			p.Origins[f.Index].From = l.findInherited(t, f.Index)
		}
	}
	return nil
}

// learnColumns notes how the table's own step spells what it draws.
func (p *plan) learnColumns() {
	p.columns = map[variable]*table.Column{}
	for k, f := range p.drawn() {
		p.columns[f.variable] = p.Draw.column(len(p.Draw.Context) + k)
	}
}

// fit protects the real rows of a step, and finds their rules.
func (l *learner) fit(ctx context.Context, t int, s *step) error {
	private, err := l.protect(t, s)
	if err != nil {
		return err
	}
	p, features := l.Tables[t], slices.Concat(s.Context, s.Drawn)
	o := rules.Options{Chain: &rules.Chain{Context: len(s.Context), Loose: l.Joined}, Note: l.Note}
	for k, f := range features {
		if l.isRough(t, f) {
			o.Chain.Rough = append(o.Chain.Rough, k)
		}
		if f.equal(own(cell(p.Time))) {
			o.Chain.Time, o.Chain.Previous = k, slices.IndexFunc(features, f.of(previous).equal)
		}
	}
	if s == p.Draw {
		o.Add, o.Drop = l.rulesOf(t, l.Rules), l.rulesOf(t, l.NoRules)
	}
	l.datasets[s] = private
	s.table, err = cells.Fit(ctx, private, o)
	return err
}

// isRough reports whether a feature only guides others, so that no rule should name it: a summary
// of earlier rows, a parent's popularity, or a sum that is yet to be computed.
func (l *learner) isRough(t int, f feature) bool {
	p := l.Tables[l.follow(t, f.Path)]
	switch {
	case f.Sibling != "" && (f.Sibling != previous || f.Part != ""):
		return true
	case f.Kind == countKind:
		return l.Tables[f.Table].Owner != f.Index || f.Sibling != ""
	case f.Kind == linkedKind:
		return p.Links[f.Index].Late
	}
	isSum := func(a aggregate) bool { return a.Column == f.Index && a.Op == "sum" }
	return f.Kind == cellKind && len(f.Path) > 0 && slices.ContainsFunc(p.Aggregates, isSum)
}

// protect returns the real rows of a step, as its model may know them.
func (l *learner) protect(t int, s *step) (*privacy.Table, error) {
	features := slices.Concat(s.Context, s.Drawn)
	schema, columns := new(table.Schema), make([][]float64, len(features))
	o := privacy.Options{MinSubjects: l.MinSubjects, Relatives: l.relatives(t, features)}
	for k, name := range l.names(t, s) {
		f := features[k]
		r := l.read(t, f)
		schema.Columns, columns[k] = append(schema.Columns, *r.Column), r.all(l.Tables[t].Rows)
		schema.Columns[k].Name = name
		if !f.isOwnCell() || l.isListed(t, f.Index) {
			o.Derived = append(o.Derived, k)
		} else if l.isSubject(t, name) {
			o.Subjects = append(o.Subjects, name)
		}
		if end := l.follow(t, f.Path); f.Kind == cellKind && slices.Contains(l.columnsOf(end, l.Public), l.Catalog.Tables[end].Columns[f.Index].Name) {
			o.Public = append(o.Public, name)
		}
	}
	private, err := privacy.Protect(table.NewFrame(schema, columns), o)
	if err != nil || s != l.Tables[t].Choose {
		return private, err
	}
	pooled := false
	for k, f := range features {
		if f.Kind == labelKind && pool(&schema.Columns[k], columns[k], &private.Frame.Schema.Columns[k]) {
			pooled = true
		}
	}
	if !pooled {
		return private, nil
	}
	return privacy.Protect(table.NewFrame(schema, columns), o)
}

// relatives lists the subjects that some features of a table are about. A feature of an
// ancestor is about that ancestor, whoever else it is about.
func (l *learner) relatives(t int, features []feature) []privacy.Relatives {
	var all []privacy.Relatives
	var sources []feature
	add := func(source feature) {
		sources = append(sources, source)
		all = append(all, privacy.Relatives{Table: l.Catalog.Tables[l.follow(t, source.Path)].Name, Of: l.ancestors(t, source)})
	}
	for _, path := range l.subjectPaths(t) {
		add(feature{Path: path})
	}
	subjects := len(all)
	for k, f := range features {
		source := feature{Path: f.Path, Sibling: f.Sibling}
		for len(source.Path) > 0 && l.Tables[l.follow(t, source.Path)].Copy != nil { // which row is named is a fact about the one that names it
			source.Path = source.Path[:len(source.Path)-1]
		}
		if len(source.Path) == 0 {
			continue
		}
		if !slices.ContainsFunc(sources, source.equal) {
			add(source)
		}
		if at := slices.IndexFunc(sources, source.equal); at >= subjects {
			all[at].Only = append(all[at].Only, k)
		}
	}
	return all
}
