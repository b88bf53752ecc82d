package rules

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/table"
)

func TestTheSideOfABlankRuleThatNoRowBreaksIsExact(t *testing.T) {
	for sloppy, want := range []string{"hours has a value when employed is yes", "hours is blank when employed is no"} {
		survey := example{
			columns: []table.Column{levels("employed", "no yes"), whole("hours")},
			row: func(r *rand.Rand) []float64 {
				employed := pick(r, 2)
				if slip := employed == float64(sloppy) && r.IntN(20) == 0; slip == (employed == 1) {
					return []float64{employed, math.NaN()}
				}
				return []float64{employed, 10 + pick(r, 40)}
			},
		}
		f := survey.frame(1000, 1)
		s := find(t, f, Options{})
		if got := s.Sentences(); len(got) == 0 || got[0] != want {
			t.Errorf("found %q, want %q", strings.Join(got, "; "), want)
		}
		never := []map[int]float64{{0: 1, 1: math.NaN()}, {0: 0, 1: 20}}[sloppy]
		if s.NewRow().Start(ranges(s, f, never), false) == nil {
			t.Errorf("%s: a row can have %v", want, never)
		}
	}
}
