package quality

import (
	"cmp"
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/numbering"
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
	// guessable is how often the value next to a real one is real too. Holding out
	// cannot show that of a column which tells subjects apart, as it has no match among the others.
	guessable float64
}

// isRun reports whether a trait is a key that was issued in a run. Two files
// then share keys by chance, whatever else their rows hold.
func (t *trait) isRun() bool { return t.identifier && t.guessable >= leastLeak/2 }

// traits returns the identifiers, and then the columns whose values are rarest.
func (s *study) traits() []trait {
	var traits []trait
	for j, k := range s.frames[1].Schema.Match(s.frames[0].Schema) {
		x, y := &s.frames[0].Schema.Columns[j], &s.frames[1].Schema.Columns[k]
		if x.Kind == table.Identifier && y.Kind == table.Identifier && len(traits) < maxTraits/2 {
			t := s.newTrait(x.Name, j, func(side, row int) uint32 {
				if class, ok := s.frames[side].Class(row, [2]int{j, k}[side]); ok {
					return uint32(class)
				}
				return 1<<32 - 1
			})
			// Keys that differ by one in their last digit have classes that do.
			t.identifier, t.guessable = true, followed(t.cells[0], func(row int) uint32 { return t.cells[0][row] + 1 })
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
		if spelt := &s.frames[0].Schema.Columns[c.index[0]]; s.subjects[0] != nil && !c.isCategory() && spelt.Step() > 0 {
			traits[first+k].guessable = followed(traits[first+k].cells[0], func(row int) uint32 { return uint32(hashCell(spelt.Round(c.at(0, row) + spelt.Step()))) })
		}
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

// followed returns the share of some rows whose next value is another that occurs.
func followed(cells []uint32, next func(row int) uint32) float64 {
	var wanted numbering.Index
	var asked []int32
	some := min(len(cells), maxTestedRows)
	for k := range some {
		if row := k * len(cells) / some; next(row) != cells[row] {
			asked = append(asked, wanted.Number(uint64(next(row))))
		}
	}
	occurs := make([]bool, wanted.Len())
	for _, cell := range cells {
		if number, ok := wanted.Lookup(uint64(cell)); ok {
			occurs[number] = true
		}
	}
	return float64(len(slices.DeleteFunc(asked, func(number int32) bool { return !occurs[number] }))) / float64(some)
}
