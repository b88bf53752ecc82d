package privacy

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// withhold replaces the frame with one whose schema may be stored.
func (t *Table) withhold() {
	var edits []table.Edit
	for j := range t.columns {
		if c := &t.columns[j]; c.public {
			t.Report.Public = append(t.Report.Public, c.Name)
		} else if edit, changed := t.protect(c); changed {
			edits = append(edits, edit)
		}
	}
	t.Frame = t.Frame.Edit(edits)
}

// protect returns what a model may know of a column.
func (t *Table) protect(c *column) (edit table.Edit, changed bool) {
	edit = table.Edit{Index: c.index, Column: *c.Column, Cells: t.Frame.AppendColumn(nil, c.index)}
	out, cells := &edit.Column, edit.Cells
	blank := func(i int) bool { return math.IsNaN(t.Frame.At(i, c.index)) }
	filled := func(i int) bool { return !blank(i) }
	left := Withheld{Column: c.Name}

	switch {
	case !t.shared(c, filled) && (c.Kind != table.Category || slices.ContainsFunc(cells, math.IsNaN)):
		*out = table.Column{Name: c.Name, Kind: table.Category, Blank: c.Blank}
		left.Values = c.hide(cells, filled)
	case c.Kind == table.Identifier:
	case c.isKey() || !c.derived && t.isCode(c):
		t.makeUp(c, out, cells)
	case c.HasLevels():
		left.Levels = t.protectLevels(c, out, cells)
	default:
		changed = t.coarsen(c, out, cells)
	}
	if !t.shared(c, blank) {
		out.Blank = ""
		left.Blanks = c.hide(cells, blank)
	}
	if left.Values && left.Blanks { // nothing is left, so the column is blank
		c.withheld, left.Blanks = nil, false
	}
	if left != (Withheld{Column: c.Name}) {
		t.Report.Withheld = append(t.Report.Withheld, left)
	}
	return edit, changed || left.Values || c.withheld != nil || out.Kind != c.Kind || out.Blank != c.Blank || len(out.Levels) != len(c.Levels)
}

// shared reports whether the rows that pass a test are those of enough subjects.
func (t *Table) shared(c *column, test func(row int) bool) bool {
	enough, _ := t.NewCounter(c.index).AddWhere(t.Frame.Rows, test)
	return enough
}

// hide withholds the cells that pass a test, and reports whether there were any.
func (c *column) hide(cells []float64, test func(row int) bool) (some bool) {
	for i := range cells {
		if !test(i) {
			continue
		}
		if c.withheld == nil {
			c.withheld = make([]bool, len(cells))
		}
		cells[i], c.withheld[i], some = math.NaN(), true, true
	}
	return some
}

// protectLevels withholds the rare levels of a column, and returns their number.
// If most cells have one, it makes the column an identifier.
func (t *Table) protectLevels(c *column, out *table.Column, cells []float64) (rare int) {
	keep, counter := make([]bool, len(c.Levels)), t.NewCounter(c.index)
	balance := 0 // cells kept, less cells lost
	for _, rows := range c.values.members() {
		level := cells[rows[0]]
		if math.IsNaN(level) {
			continue
		}
		counter.Reset()
		for _, i := range rows {
			counter.Add(int(i))
		}
		if keep[int(level)] = counter.Enough(); counter.Enough() {
			balance += len(rows)
		} else {
			balance, rare = balance-len(rows), rare+1
		}
	}
	if balance < 0 && c.Kind != table.Boolean && !c.derived {
		t.makeUp(c, out, cells)
		return 0
	}
	c.hide(cells, func(i int) bool { return !math.IsNaN(cells[i]) && !keep[int(cells[i])] })
	if c.Kind == table.Boolean && (rare == 0 || c.IsYesOrNo()) { // one side spells the other
		return rare
	}
	out.Kind, out.Levels = table.Category, nil
	moved := make([]float64, len(c.Levels))
	for level, text := range c.Levels {
		if moved[level] = float64(len(out.Levels)); keep[level] {
			out.Levels = append(out.Levels, text)
		}
	}
	for i, level := range cells {
		if !math.IsNaN(level) {
			cells[i] = moved[int(level)]
		}
	}
	return rare
}

// makeUp turns a column into an identifier.
func (t *Table) makeUp(c *column, out *table.Column, cells []float64) {
	const sample = 2000
	values := t.distinct(c)
	*out = c.AsIdentifier(lists.Evenly(values, sample, c.Format), len(values))
	for i, v := range cells {
		if !math.IsNaN(v) {
			cells[i] = float64(i)
		}
	}
}

// isCode reports whether whole numbers name subjects and do not measure them:
// each subject has its own, and they run in a series or fill a fixed width.
func (t *Table) isCode(c *column) bool {
	const fewest = 20 // subjects among whom no two share a measurement only by luck
	own := func(k *kind) bool {
		return k.classes() == c.values.classes() && k.classes() >= fewest && slices.Equal(k.of, c.values.of)
	}
	if c.Kind != table.Integer || c.Prefix+c.Suffix != "" || !slices.ContainsFunc(t.kinds, own) {
		return false
	}
	values := t.distinct(c)
	low, high := values[0], values[len(values)-1]
	oneWidth := len(c.Format(low)) == len(c.Format(high))
	round := !slices.ContainsFunc(values, func(v float64) bool { return math.Mod(v, 10) != 0 })
	series := high-low < 1.5*float64(len(values))
	return low >= 0 && (series || oneWidth && !round && (low >= 1e6 || low >= 1e4 && high > 5*low))
}

// coarsen gives a number or a date the finest step that enough subjects need, so
// that one cell's extra decimal, or its time of day, does not show in every row.
func (t *Table) coarsen(c *column, out *table.Column, cells []float64) (changed bool) {
	for {
		coarser := *out
		switch {
		case (out.Kind == table.Real || out.Kind == table.Duration) && out.Decimals > 0 && !out.Padded:
			coarser.Decimals--
		case (out.Kind == table.Date || out.Kind == table.Duration) && out.Tick > 0 && out.Tick < 86400:
			coarser.Tick = map[int]int{1: 60, 60: 3600, 3600: 86400}[out.Tick]
		}
		finer := func(i int) bool { return !math.IsNaN(cells[i]) && coarser.Round(cells[i]) != cells[i] }
		if coarser.Step() <= out.Step() || t.shared(c, finer) || !t.shared(c, func(i int) bool { return !math.IsNaN(cells[i]) && !finer(i) }) {
			return changed
		}
		*out, changed = coarser, true
	}
}
