package relational

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// A variable is a number that each row of a table has: a cell, or a fact about its links.
type variable struct {
	Kind  kind `json:"kind"`
	Index int  `json:"index,omitempty"`
	Table int  `json:"table,omitempty"`
}

type kind string

const (
	cellKind      kind = "cell"      // of column Index
	countKind     kind = "count"     // of the rows of Table whose link Index names this row
	linkedKind    kind = "linked"    // whether link Index is filled; in a hierarchy, the depth
	runKind       kind = "run"       // whether column Index has the identifier of the row before
	positionKind  kind = "position"  // among its owner's rows, from 1
	remainingKind kind = "remaining" // the rows of its owner that follow it
	labelKind     kind = "label"     // the row of a copied table, as a level
	rowKind       kind = "row"       // the row's number
)

func cell(column int) variable { return variable{Kind: cellKind, Index: column} }
func count(c child) variable   { return variable{Kind: countKind, Index: c.link, Table: c.table} }
func linked(link int) variable { return variable{Kind: linkedKind, Index: link} }

// A feature is a variable of a row, of an ancestor, or of the rows before it.
type feature struct {
	variable
	Path    []int  `json:"path,omitempty"` // the links to follow
	Sibling string `json:"sibling,omitempty"`
	Part    string `json:"part,omitempty"` // of a date
}

// What a feature takes from the rows before. Outside a sequence, those are the owner's first row.
const (
	previous = "previous"
	mean     = "mean"  // of the last few
	usual    = "usual" // the commonest level among them
	other    = "other" // the latest level among them that is not the previous one
	lastGap  = "gap"   // between the last two

	lookBack = 8 // rows
)

// The parts of a date.
const (
	year = "year"
	hour = "hour"
)

func own(v variable) feature { return feature{variable: v} }

// through returns a parent's feature as one of the row that links to it.
func (f feature) through(path ...int) feature {
	f.Path = slices.Concat(path, f.Path)
	return f
}

func (f feature) of(sibling string) feature {
	f.Sibling = sibling
	return f
}

func (f feature) isOwnCell() bool { return f.Kind == cellKind && len(f.Path) == 0 && f.Sibling == "" }

func (f feature) equal(g feature) bool {
	return f.variable == g.variable && f.Sibling == g.Sibling && f.Part == g.Part && slices.Equal(f.Path, g.Path)
}

// A reader gives a feature of each row, or NaN.
type reader struct {
	*table.Column
	at func(row int) float64
}

// read returns the reader of a feature of a table. It sees cells that are set later.
func (g *graph) read(t int, f feature) reader {
	end := g.tables[g.follow(t, f.Path)]
	r := reader{&table.Column{Kind: table.Integer}, func(i int) float64 { return float64(i) }}
	if f.Kind != rowKind {
		cells := end.cells[f.variable]
		r = reader{end.columns[f.variable], func(i int) float64 { return cells[i] }}
	}
	for k := len(f.Path) - 1; k >= 0; k-- {
		r = r.via(g.tables[g.follow(t, f.Path[:k])].parents[f.Path[k]])
	}
	if f.Part != "" {
		r = r.part(f.Part)
	}
	if f.Sibling != "" {
		r = r.before(f.Sibling, g.tables[t].previous)
	}
	return r
}

// via reads the row that each row names.
func (r reader) via(rows []int32) reader {
	return reader{r.Column, func(i int) float64 {
		if rows[i] < 0 {
			return math.NaN()
		}
		return r.at(int(rows[i]))
	}}
}

func (r reader) part(name string) reader {
	return reader{&table.Column{Kind: table.Integer}, func(i int) float64 {
		switch v := r.at(i); {
		case math.IsNaN(v):
			return v
		case name == year:
			return float64(r.Time(v).Year())
		default:
			return float64(r.Time(v).Hour())
		}
	}}
}

func (r reader) before(sibling string, earlier []int32) reader {
	last := r.via(earlier)
	recent := func(i int, values []float64) []float64 {
		for k, seen := earlier[i], 0; k >= 0 && seen < lookBack; k, seen = earlier[k], seen+1 {
			if v := r.at(int(k)); !math.IsNaN(v) {
				values = append(values, v)
			}
		}
		return values
	}
	number := &table.Column{Kind: table.Real, Decimals: table.AllDecimals}
	switch sibling {
	case mean:
		return reader{number, func(i int) float64 { return average(recent(i, make([]float64, 0, lookBack))) }}
	case usual:
		return reader{r.Column, func(i int) float64 { return commonest(recent(i, make([]float64, 0, lookBack))) }}
	case other:
		return reader{r.Column, func(i int) float64 {
			levels := recent(i, make([]float64, 0, lookBack))
			if k := slices.IndexFunc(levels, func(v float64) bool { return v != levels[0] }); k >= 0 {
				return levels[k]
			}
			return math.NaN()
		}}
	case lastGap:
		second := last.via(earlier)
		return reader{number, func(i int) float64 { return last.at(i) - second.at(i) }}
	}
	return last
}

func average(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}

// commonest returns the first of the commonest among a few values.
func commonest(values []float64) float64 {
	best, most := math.NaN(), 0
	for k, v := range values {
		n := 0
		for _, w := range values[k:] {
			if w == v {
				n++
			}
		}
		if n > most {
			best, most = v, n
		}
	}
	return best
}

// as returns the reader of the same cells in another column. A level that it lacks becomes [anyOther] if it has that, or −1.
func (r reader) as(c *table.Column) reader {
	if !c.HasLevels() || !r.HasLevels() {
		return r
	}
	levels, lacking := r.LevelsIn(c), float64(slices.Index(c.Levels, anyOther))
	return reader{c, func(i int) float64 {
		v := r.at(i)
		switch {
		case math.IsNaN(v):
			return v
		case levels[int(v)] < 0:
			return lacking
		}
		return levels[int(v)]
	}}
}

// all returns the cells of the first rows.
func (r reader) all(rows int) []float64 {
	cells := make([]float64, rows)
	for i := range cells {
		cells[i] = r.at(i)
	}
	return cells
}
