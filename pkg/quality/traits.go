package quality

import (
	"cmp"
	"slices"

	"github.com/ebb-sampler/ebb/internal/parallel"
	"github.com/ebb-sampler/ebb/pkg/table"
)

const maxTraits = 48

// A trait is a column, identifiers too, whose cells are only equal or not.
type trait struct {
	name       string
	place      int // in A
	identifier bool
	cells      [2][]uint32 // hashes: of all of A's rows, and of B's chosen ones
	commonest  float64     // the share of rows that have the commonest value
	// guessable is how often a made-up key of the right shape is a real one. It is
	// above 0 for keys that are issued in a run, which then name nobody by themselves.
	guessable float64
}

// traits returns the identifiers, and then the columns whose values are rarest.
func (s *study) traits() []trait {
	var traits []trait
	for j, k := range s.frames[1].Schema.Match(s.frames[0].Schema) {
		x, y := &s.frames[0].Schema.Columns[j], &s.frames[1].Schema.Columns[k]
		if x.Kind == table.Identifier && y.Kind == table.Identifier && len(traits) < maxTraits/2 {
			t := s.newTrait(x.Name, j, func(side, row int) uint32 {
				if class, ok := s.frames[side].Class(row, [2]int{j, k}[side]); ok {
					return class
				}
				return 1<<32 - 1
			})
			t.identifier, t.guessable = true, s.guessable(t.cells[0])
			traits = append(traits, t)
		}
	}
	columns := slices.Clone(s.matched)
	slices.SortStableFunc(columns, byVariety)
	first := len(traits)
	traits = append(traits, make([]trait, min(len(columns), maxTraits-first))...)
	parallel.Each(len(traits)-first, func(k int) {
		c := columns[k]
		traits[first+k] = s.newTrait(c.Name, c.index[0], func(side, row int) uint32 { return uint32(hashCell(c.at(side, row))) })
	})
	slices.SortStableFunc(traits, func(t, u trait) int { return cmp.Compare(t.commonest, u.commonest) })
	return traits
}

// byVariety puts the columns first whose fullest bin or level holds the fewest of A's rows.
func byVariety(c, d *column) int {
	return cmp.Compare(max(slices.Max(c.Shares[0]), c.Blanks[0]), max(slices.Max(d.Shares[0]), d.Blanks[0]))
}

func (s *study) newTrait(name string, place int, cell func(side, row int) uint32) trait {
	t := trait{name: name, place: place, cells: [2][]uint32{make([]uint32, s.Sizes[0]), make([]uint32, len(s.rows[1]))}}
	for i := range t.cells[0] {
		t.cells[0][i] = cell(0, i)
	}
	for k, i := range s.rows[1] {
		t.cells[1][k] = cell(1, i)
	}
	counts, some := map[uint32]float64{}, min(s.Sizes[0], 2000)
	for k := range some {
		v := t.cells[0][k*s.Sizes[0]/some]
		counts[v] += 1 / float64(some)
		t.commonest = max(t.commonest, counts[v])
	}
	return t
}

// guessable returns the share of keys whose successor is a key too, or 0 if that is rare.
// Keys that differ by one in their last digit have classes that do.
func (s *study) guessable(classes []uint32) float64 {
	sorted := slices.Clone(classes)
	slices.Sort(sorted)
	sorted = slices.Compact(sorted)
	followed := 0
	for k, class := range sorted[1:] {
		if class == sorted[k]+1 {
			followed++
		}
	}
	if share := float64(followed) / float64(max(len(sorted)-1, 1)); share >= leastLeak/2 {
		return min(share/0.999, 1) // after 999 the class jumps
	}
	return 0
}
