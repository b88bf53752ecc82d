package quality

import (
	"math/rand/v2"
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/numbering"
	"github.com/ebb-sampler/ebb/pkg/table"
)

const (
	maxTestedRows    = 20_000    // of each side
	maxTestedCells   = 1_500_000 // of each side
	maxTestedColumns = 1000
	fewestSubjects   = 10 // with fewer, there are none to hold out, and each row counts alone
)

// A study is the rows and columns that the tests read.
type study struct {
	*Figures
	seed     uint64
	frames   [2]*table.Frame
	subjects [2][]int32 // by row; nil if each row is its own
	members  [][]int32  // the rows of each subject of A, or nil likewise
	rows     [2][]int   // a random choice, in order
	columns  []int      // a random choice, in order
	worth    [2]float64 // the independent rows among those chosen

	duplicates map[uint64]bool // by the hash of a row
}

func newStudy(f *Figures, seed uint64) *study {
	s := &study{Figures: f, seed: seed, frames: f.matched[0].frames}
	random := rand.New(rand.NewPCG(seed, 2))
	s.columns = choose(random, len(f.matched), maxTestedColumns)
	limit := min(maxTestedRows, maxTestedCells/len(s.columns))
	if s.subjects[0] = s.subjectsOf(0); s.subjects[0] != nil {
		s.members = numbering.Members(s.subjects[0])
		// Dealing out a few subjects among far more lone rows would hide how much subjects vary.
		if s.subjects[1] = s.subjectsOf(1); s.subjects[1] == nil {
			limit = min(limit, f.Sizes[0])
		}
	}
	for side, rows := range f.Sizes {
		s.rows[side] = choose(random, rows, limit)
	}
	s.worth = s.independent([2]int{len(s.rows[0]), len(s.rows[1])})
	s.duplicates = s.findDuplicates()
	return s
}

// choose returns at most limit of the numbers below n, in order.
func choose(random *rand.Rand, n, limit int) []int {
	chosen := slices.Clone(random.Perm(n)[:min(n, limit)])
	slices.Sort(chosen)
	return chosen
}

// subjectsOf returns the subject of each row, or nil if none recurs.
func (s *study) subjectsOf(side int) []int32 {
	if s.scope.Subjects[0] != nil || s.scope.Joined {
		return s.scope.Subjects[side]
	}
	groups := s.censuses[side]().Groups()
	if groups == nil || slices.Max(groups)+1 < fewestSubjects {
		return nil
	}
	return groups
}

func (s *study) subject(side, row int) int32 {
	if s.subjects[side] == nil {
		return int32(row)
	}
	return s.subjects[side][row]
}

// independent returns what so many random rows of each side are worth, if all the
// rows of a subject are alike: Kish's effective size.
func (s *study) independent(rows [2]int) (worth [2]float64) {
	for side, subjects := range s.subjects {
		pairs, seen := 0.0, make([]int32, len(subjects))
		for _, subject := range subjects {
			pairs += 2 * float64(seen[subject])
			seen[subject]++
		}
		n, all := float64(rows[side]), float64(s.Sizes[side])
		worth[side] = n / (1 + (n-1)*pairs/(all*max(all-1, 1)))
	}
	return worth
}

// rate returns the part of a side's chosen rows that some of them are.
func (s *study) rate(side, count int) rate {
	return rate{float64(count) / float64(len(s.rows[side])), s.worth[side]}
}

func (s *study) names(columns ...int) []string {
	names := make([]string, len(columns))
	for k, j := range columns {
		names[k] = s.Columns[j].Name
	}
	return names
}
