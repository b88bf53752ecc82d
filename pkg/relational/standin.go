package relational

import (
	"math"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// standIn returns the origin of a column of which nothing may be kept. Text is made up, and
// other cells are blank or, if the real ones never are, zero.
func (l *learner) standIn(t, j int) origin {
	c, cells := l.tables[t].columns[cell(j)], l.tables[t].cells[cell(j)]
	switch {
	case slices.ContainsFunc(cells, math.IsNaN):
		return blank(c)
	case c.Kind == table.Boolean && c.IsYesOrNo():
		return origin{Column: c}
	case l.Catalog.Tables[t].Columns[j].Class == database.Boolean: // of which the rows show one value
		return origin{Column: &table.Column{Name: c.Name, Kind: table.Boolean, Levels: truth.Levels}}
	case l.isListed(t, j):
		return origin{Column: &table.Column{Name: c.Name, Kind: table.Category, Levels: c.Levels[:1], Numeric: c.Numeric}}
	case c.HasLevels() || c.Kind == table.Identifier:
		return origin{Column: asIdentifier(c, cells)}
	case c.Kind == table.Date:
		return origin{Column: &table.Column{Name: c.Name, Kind: table.Date, Layout: c.Layout, Tick: 86400}}
	}
	return origin{Column: &table.Column{Name: c.Name, Kind: c.Kind, Layout: c.Layout}}
}

// isListed reports whether the catalog itself names every level of a column, as an enum or a check does.
// No made-up value would pass for one.
func (l *learner) isListed(t, j int) bool {
	described, c := &l.Catalog.Tables[t], l.tables[t].columns[cell(j)]
	return len(c.Levels) > 0 && !slices.ContainsFunc(c.Levels, func(level string) bool {
		quoted := "'" + strings.ReplaceAll(level, "'", "''") + "'"
		return !slices.Contains(described.Columns[j].Values, level) &&
			!slices.ContainsFunc(described.Checks, func(check string) bool { return strings.Contains(check, quoted) })
	})
}

// standIns returns the numbers, dates and flags of a table that have a stand-in.
func (p *plan) standIns() (columns []int) {
	for j, o := range p.Origins {
		if o.Column != nil && o.Serial == 0 && o.Column.Kind != table.Identifier && o.Column.Kind != table.Category {
			columns = append(columns, j)
		}
	}
	return columns
}

// mend tries other stand-ins than zero, if a row breaks a check or a key. They come from the
// catalog and the row's place, never from real cells.
func (d *drawer) mend(i int) {
	const tries = 500
	for try := 0; try < tries && len(d.guesses) > 0 && d.guard.fault(i) != ""; try++ {
		for _, j := range d.standIns() {
			switch c := &d.schema.Columns[j]; {
			case c.HasLevels():
				d.cells[cell(j)][i] = float64(d.random.IntN(len(c.Levels)))
			case c.Kind == table.Date: // a day of any of 80 years
				d.cells[cell(j)][i] = float64(86400 * d.random.IntN(80*365))
			case d.random.IntN(4) == 0:
				d.cells[cell(j)][i] = float64(1 + d.random.IntN(d.n+try))
			default:
				d.cells[cell(j)][i] = c.Round(d.guesses[d.random.IntN(len(d.guesses))])
			}
		}
	}
}

// findScattered returns the dates of a table with so few subjects that all its new rows would have the
// same ones. It returns none if the rows see another date, which those might have to follow.
func (l *learner) findScattered(t int) (columns []int) {
	p := l.Tables[t]
	if p.Draw == nil {
		return nil
	}
	for _, f := range slices.Concat(p.Draw.Context, p.Draw.Drawn) {
		if l.read(t, f).Kind != table.Date || f.isOwnCell() && !p.Origins[f.Index].isDrawn() {
			continue
		}
		if lo, hi := p.span(f.Index); !f.isOwnCell() || lo != hi {
			return nil
		}
		columns = append(columns, f.Index)
	}
	if !slices.ContainsFunc(columns, func(j int) bool { return len(slices.Compact(lists.SortedFilled(l.tables[t].cells[cell(j)]))) > 1 }) {
		return nil
	}
	return columns
}

// scatter moves those dates of a row back by up to a year, all alike, so that their orders hold.
func (d *drawer) scatter(i int) {
	if len(d.Scattered) == 0 {
		return
	}
	shift := float64(86400 * d.random.IntN(365))
	for _, j := range d.Scattered {
		d.cells[cell(j)][i] = d.schema.Columns[j].Round(d.cells[cell(j)][i] - shift)
	}
}
