package relational

import (
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/rules"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// drawn lists the variables that a table's own step draws.
func (l *learner) drawn(t int) []feature {
	p := l.Tables[t]
	var all []feature
	for _, r := range p.Runs {
		all = append(all, own(variable{Kind: runKind, Index: r.Column}))
	}
	isOwned := func(c child) bool { return l.Tables[c.table].Owner == c.link }
	for _, c := range l.children(t) {
		if isOwned(c) { // from few rows, a level given a count is learnt better than the count given the level
			all = append(all, own(count(c)))
		}
	}
	for j := range p.Origins {
		if p.Origins[j].isDrawn() {
			all = append(all, own(cell(j)))
		}
	}
	for k, d := range p.Links {
		if d.Late && l.tables[t].cells[linked(k)] != nil {
			all = append(all, own(linked(k)))
		}
	}
	for _, c := range slices.DeleteFunc(l.children(t), isOwned) {
		all = append(all, own(count(c)))
	}
	return all
}

// visible lists what the descendants of a table can see of its rows.
func (l *learner) visible(t int) []feature {
	p := l.Tables[t]
	if p.Copy == nil {
		return slices.DeleteFunc(slices.Clone(p.drawn()), func(f feature) bool {
			learnt := p.columns[f.variable]
			return f.Kind == runKind || learnt == nil || learnt.Kind == table.Identifier || learnt.HasLevels() && len(learnt.Levels) < 2 ||
				f.Kind == cellKind && !p.Origins[f.Index].isDrawn()
		})
	}
	all := []feature{own(variable{Kind: labelKind})}
	for j, c := range p.Copy.Columns {
		if !l.isKey(t, j) && 2*len(c.Levels) <= max(p.Rows, 4) {
			all = append(all, own(cell(j)))
		}
	}
	return all
}

// drawn returns what the table's own step draws, if it has one.
func (p *plan) drawn() []feature {
	if p.Draw == nil {
		return nil
	}
	return p.Draw.Drawn
}

// distinctPaths lists the ways to a row's ancestors, less those that only ever lead where a shorter one does.
func (l *learner) distinctPaths(t int) (paths [][]int) {
	var reached [][]int32
	for _, path := range l.paths(t, l.Tables[t].early()) {
		rows, known := l.ancestors(t, feature{Path: path}), false
		for k, shorter := range paths {
			known = known || l.follow(t, shorter) == l.follow(t, path) && slices.EqualFunc(rows, reached[k], func(a, b int32) bool { return a < 0 || a == b })
		}
		if !known {
			paths, reached = append(paths, path), append(reached, rows)
		}
	}
	return paths
}

// inherited lists what a row can see through some of its links.
func (l *learner) inherited(t int, links []int) []feature {
	var all []feature
	for _, path := range l.distinctPaths(t) {
		if !slices.Contains(links, path[0]) {
			continue
		}
		for _, f := range l.visible(l.follow(t, path)) {
			if len(path) == 1 || f.Kind != countKind {
				all = append(all, f.through(path...))
			}
		}
	}
	return all
}

// fromSiblings lists what a row can see of some features in the rows before it.
func (l *learner) fromSiblings(t int, features []feature) []feature {
	p := l.Tables[t]
	if p.Owner < 0 {
		return nil
	}
	all := []feature{own(variable{Kind: positionKind}), own(variable{Kind: remainingKind})}
	for _, f := range features {
		c := l.read(t, f)
		if c.Kind == table.Identifier {
			continue
		}
		all = append(all, f.of(previous))
		switch {
		case p.Time < 0 || !f.isOwnCell():
		case f.Index == p.Time && c.Kind == table.Date && c.Step() < 86400:
			all = append(all, f.of(lastGap), feature{variable: f.variable, Sibling: previous, Part: hour})
		case f.Index == p.Time:
			all = append(all, f.of(lastGap))
		case c.HasLevels():
			all = append(all, f.of(usual), f.of(other))
		case c.IsNumber():
			all = append(all, f.of(mean))
		}
	}
	return all
}

// Limits on the features of a step's context.
const (
	mostContext = 48
	// alwaysKept cells of parents are seen even if no dependence shows, since a rule may name them.
	alwaysKept = 12
)

// chooseContext picks, among some features, those that a step should see.
func (l *learner) chooseContext(t int, candidates, drawn []feature) []feature {
	p := l.Tables[t]
	hasYears := slices.ContainsFunc(drawn, func(f feature) bool {
		return f.isOwnCell() && rules.AreYears(l.tables[t].columns[f.variable], l.tables[t].cells[f.variable])
	})
	hasDates := slices.ContainsFunc(drawn, func(f feature) bool { return l.read(t, f).Kind == table.Date })
	learnt := slices.DeleteFunc(slices.Clone(drawn), func(f feature) bool { return l.read(t, f).Kind == table.Identifier })
	var context []feature
	cells := 0
	for _, s := range l.rank(t, candidates, learnt) {
		isDate := s.Sibling == "" && l.read(t, s.feature).Kind == table.Date
		isCell := s.Sibling == "" && len(s.Path) == 1 && s.Kind == cellKind
		needed := p.Time >= 0 && s.equal(own(cell(p.Time)).of(previous)) || isDate && (hasDates || hasYears) || isCell && l.Joined
		useful := s.score >= significant || isCell && cells < alwaysKept
		if !needed && (!useful || len(context) >= mostContext) {
			continue
		}
		if isCell {
			cells++
		}
		if isDate && hasYears {
			context = append(context, feature{variable: s.variable, Path: s.Path, Part: year})
		}
		context = append(context, s.feature)
	}
	return context
}
