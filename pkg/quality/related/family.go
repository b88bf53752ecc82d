package related

import (
	"context"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/quality"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// compareFamily compares the rows of a table, each beside the aggregates of its children. It sets the Children of its links.
func (s *study) compareFamily(ctx context.Context, t int, scope quality.Scope, links []*Link) (*Joined, error) {
	const mostAggregated = 24 // columns of all the children
	links = slices.DeleteFunc(slices.Clone(links), func(l *Link) bool { return s.Tables[l.table].ForeignKeys[l.key].Parent != t })
	if len(links) == 0 {
		return nil, nil
	}
	var frames [2]*table.Frame
	for side, d := range s.sides {
		n := d.Rows[t].Len
		own := atMost(s.learnt(side, t))
		var aggregates []column
		for _, link := range links {
			parents := d.Rows[link.table].Parents[link.key]
			count := table.Column{Name: "number of " + link.Child, Kind: table.Integer}
			counts := fold(parents, n, 0, func(int) float64 { return 1 }, add)
			own = append(own, held(count, counts))
			if !s.hasRows(link.table) {
				continue
			}
			children, reference := s.learnt(side, link.table), s.learnt(0, link.table)
			for j, c := range children[:min(len(children), max(2, mostAggregated/len(links)))] {
				if slices.ContainsFunc(links, func(l *Link) bool { return l != link && l.table == link.table }) {
					c.Name += " by " + link.Child
				}
				aggregates = append(aggregates, aggregate(c, &reference[j].Column, parents, n)...)
			}
		}
		frames[side], scope.Split = frameOf(append(own, aggregates...), n), len(own)-len(links)
	}
	family, err := s.judge(ctx, scope, frames, false)
	for k := 0; k < len(links) && err == nil; k++ {
		links[k].Children, links[k].Family, links[k].Place = &family.Columns[scope.Split+k], family, scope.Split+k
	}
	return family, err
}

func held(c table.Column, cells []float64) column {
	return column{c, func(i int) float64 { return cells[i] }}
}

func add(sum, v float64) float64 { return sum + v }

// fold combines the cells of each parent's children that are not blank. A parent with none gets the start.
func fold(parents []int32, n int, start float64, at func(int) float64, combine func(sofar, v float64) float64) []float64 {
	results := slices.Repeat([]float64{start}, n)
	for i, parent := range parents {
		switch v := at(i); {
		case parent < 0 || math.IsNaN(v):
		case math.IsNaN(results[parent]):
			results[parent] = v
		default:
			results[parent] = combine(results[parent], v)
		}
	}
	return results
}

// aggregate sums up a column of children, whose kind in the reference says how.
func aggregate(c column, reference *table.Column, parents []int32, n int) []column {
	named := func(what string, as table.Column, cells []float64) column {
		as.Name = what + " " + c.Name
		return held(as, cells)
	}
	if reference.HasLevels() {
		seen := map[[2]int32]bool{}
		return []column{named("different", table.Column{Kind: table.Integer}, fold(parents, n, 0, func(i int) float64 {
			pair := [2]int32{parents[i], int32(max(c.at(i), 0))}
			if math.IsNaN(c.at(i)) || seen[pair] {
				return 0
			}
			seen[pair] = true
			return 1
		}, add))}
	}
	none := math.NaN()
	columns := []column{named("least", c.Column, fold(parents, n, none, c.at, math.Min)), named("greatest", c.Column, fold(parents, n, none, c.at, math.Max))}
	if reference.Kind == table.Date {
		return columns
	}
	sums := fold(parents, n, none, c.at, add)
	means := fold(parents, n, none, func(i int) float64 { return 1 + 0*c.at(i) }, add)
	for i := range means {
		means[i] = sums[i] / means[i]
	}
	exact := table.Column{Kind: table.Real, Decimals: table.AllDecimals}
	if reference.Decimals >= 0 { // or the order of a sum would tell equal means apart
		exact.Decimals = min(reference.Decimals+4, 9)
	}
	return append(columns, named("mean", exact, means), named("sum of", c.Column, sums))
}
