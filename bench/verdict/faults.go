package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// A sample is an honest pair of tables, with the cells of the second open to change.
type sample struct {
	*population
	random    *rand.Rand
	reference *table.Frame
	schema    *table.Schema
	cells     [][]float64
}

// A fault spoils a sample, and reports whether it applies to it.
type fault struct {
	name  string
	spoil func(s *sample) bool
}

var faults = []fault{
	{"honest", func(*sample) bool { return true }},
	{"collapse", func(s *sample) bool {
		for _, cells := range s.cells {
			for i := range cells {
				cells[i] = cells[0]
			}
		}
		return true
	}},
	{"halved", func(s *sample) bool {
		return s.moveNumbers(func(v, mean, _ float64) float64 { return (v + mean) / 2 })
	}},
	{"shuffled", func(s *sample) bool {
		cells := s.column(s.shuffled)
		s.random.Shuffle(len(cells), func(i, k int) { cells[i], cells[k] = cells[k], cells[i] })
		return cells != nil
	}},
	{"order", func(s *sample) bool { // broken in a tenth of the rows
		first, second := s.column(s.ordered[0]), s.column(s.ordered[1])
		for i := 0; i < len(first); i += 10 {
			first[i], second[i] = second[i], first[i]
		}
		return first != nil
	}},
	{"mode", func(s *sample) bool {
		j := slices.Index(s.schema.Names(), s.modeColumn)
		if j < 0 {
			return false
		}
		mode := slices.Clone(s.cells[j])
		for k, cells := range s.cells {
			s.cells[k] = cells[:0]
			for i, v := range cells {
				if !s.inMode(&s.schema.Columns[j], mode[i]) {
					s.cells[k] = append(s.cells[k], v)
				}
			}
		}
		return true
	}},
	{"jittered", func(s *sample) bool {
		s.cells = cellsOf(s.reference)
		for j := range s.cells { // only the jitter is on trial
			if s.schema.Columns[j].Kind == table.Identifier {
				for i := range s.cells[j] {
					s.cells[j][i] = float64(s.random.Int32())
				}
			}
		}
		return s.moveNumbers(func(v, _, deviation float64) float64 { return v + 1e-4*deviation*s.random.NormFloat64() })
	}},
}

func cellsOf(f *table.Frame) (cells [][]float64) {
	for j := range f.Schema.Columns {
		cells = append(cells, f.AppendColumn(nil, j))
	}
	return cells
}

func (s *sample) column(name string) []float64 {
	if j := slices.Index(s.schema.Names(), name); j >= 0 {
		return s.cells[j]
	}
	return nil
}

// moveNumbers changes every number, and lets its column hold any.
func (s *sample) moveNumbers(move func(v, mean, deviation float64) float64) (moved bool) {
	s.schema = &table.Schema{Columns: slices.Clone(s.schema.Columns)}
	for j, cells := range s.cells {
		if c := &s.schema.Columns[j]; c.IsNumber() {
			*c, moved = number(c.Name, table.AllDecimals), true
			mean, deviation := stat.MeanStdDev(slices.DeleteFunc(slices.Clone(cells), math.IsNaN), nil)
			for i, v := range cells {
				cells[i] = move(v, mean, deviation)
			}
		}
	}
	return moved
}
