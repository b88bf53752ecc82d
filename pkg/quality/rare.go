package quality

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/internal/parallel"
)

const (
	maxSets      = 300        // of columns, in the first search
	maxSetRows   = 40_000_000 // sets times rows of A and rows that are looked up
	maxSetGrowth = 5          // columns added to the worst set
)

// A Rare is the share of rows whose cells in some columns are together those of
// a few real subjects: at least one, and fewer than five.
type Rare struct {
	Columns []string `json:"columns"`
	Share
}

// A combination is a set of traits, and how often it singles out real subjects.
type combination struct {
	traits []int
	rates  [2]rate
}

func (c combination) excess() float64 { return c.rates[1].share - c.rates[0].share }

// strength is the evidence that B singles out more subjects than real rows do.
func (c combination) strength() float64 {
	if c.excess() < 0 {
		return -evidence(c.rates[0], c.rates[1])
	}
	return evidence(c.rates[0], c.rates[1])
}

// rareCombinations tries single columns, pairs and triples, and grows the worst set.
func (s *study) rareCombinations(ctx context.Context) (rare []Rare, leaks []Fault) {
	rare = []Rare{}
	if s.Points {
		return rare, nil
	}
	traits := s.traits()
	budget := min(maxSets, maxSetRows/(s.Sizes[0]+4*(len(s.rows[0])+len(s.rows[1]))))
	tried := s.try(ctx, traits, firstSets(traits, budget))
	worst := slices.MaxFunc(tried, func(c, d combination) int { return cmp.Compare(c.strength(), d.strength()) })
	tries := len(tried)
	if against(worst.rates[1], worst.rates[0], tries).Excess {
		worst = s.grow(ctx, traits, worst)
	}
	reported := []combination{worst}
	for _, c := range tried[:len(traits)] {
		if traits[c.traits[0]].identifier && !slices.Equal(c.traits, worst.traits) {
			reported = append(reported, c)
		}
	}
	for _, c := range reported {
		r := Rare{Share: against(c.rates[1], c.rates[0], tries)}
		slices.SortFunc(c.traits, func(k, l int) int { return traits[k].place - traits[l].place })
		for _, k := range c.traits {
			r.Columns = append(r.Columns, traits[k].name)
		}
		if rare = append(rare, r); r.Excess {
			what := fmt.Sprintf("hold the %s of a real subject, which fewer than %d share", List(r.Columns), privacy.DefaultMinSubjects)
			leaks = append(leaks, leak(RareFault, r.Columns, c.rates, leastLeak, what))
		}
	}
	return rare, leaks
}

// firstSets returns each trait alone, and then as many pairs and triples as the
// budget allows, those of the first traits first.
func firstSets(traits []trait, budget int) (sets [][]int) {
	var joinable []int
	for k, t := range traits {
		if sets = append(sets, []int{k}); !t.isRun() {
			joinable = append(joinable, k)
		}
	}
	for size := 2; size <= 3; size++ {
		n := len(joinable)
		for n >= size && combin.Binomial(n, size) > (budget-len(sets))/(4-size) {
			n--
		}
		if n < size {
			break
		}
		for _, set := range combin.Combinations(n, size) {
			for k := range set {
				set[k] = joinable[set[k]]
			}
			sets = append(sets, set)
		}
	}
	return sets
}

// grow adds the traits that come back along with a set's, to show all that a row gives away.
func (s *study) grow(ctx context.Context, traits []trait, c combination) combination {
	least := c.excess() / 2
	var candidates []int
	for k, t := range traits {
		if !t.isRun() && !slices.Contains(c.traits, k) {
			candidates = append(candidates, k)
		}
	}
	for step := 0; step < maxSetGrowth && len(candidates) > 0; step++ {
		var sets [][]int
		for _, k := range candidates {
			sets = append(sets, append(slices.Clone(c.traits), k))
		}
		// A trait that most subjects share would come back by chance, and tells nothing.
		tried := slices.DeleteFunc(s.try(ctx, traits, sets), func(d combination) bool {
			return d.excess() < max(least, c.excess()*(1+traits[d.traits[len(c.traits)]].commonest)/2)
		})
		if len(tried) == 0 {
			break
		}
		slices.SortStableFunc(tried, func(d, e combination) int { return cmp.Compare(e.excess(), d.excess()) })
		c, candidates = tried[0], nil
		for _, d := range tried[1:min(len(tried), 1+maxSetGrowth)] {
			candidates = append(candidates, d.traits[len(d.traits)-1])
		}
	}
	return c
}

func (s *study) try(ctx context.Context, traits []trait, sets [][]int) []combination {
	tried := make([]combination, len(sets))
	parallel.Chunks(len(sets), 4, func(first, end int) {
		var c census
		for k := first; k < end; k++ {
			var n headcount
			if ctx.Err() == nil {
				n = c.count(s, traits, sets[k])
			}
			guessable := 0.0
			if len(sets[k]) == 1 {
				guessable = traits[sets[k][0]].guessable
			}
			tried[k] = combination{sets[k], s.rareRates(n, guessable)}
		}
	})
	return tried
}

// rareRates returns the rate of rare cells that is no leak, and B's.
func (s *study) rareRates(n headcount, guessable float64) [2]rate {
	rates := s.heldOut(n.rare)
	// Rows that stray from the common cells hit more rare ones, and more novel ones too. That is no memory.
	hits := float64(n.rare[0]) / float64(max(n.rare[0]+n.novel[0], 1))
	rates[0].share = max(rates[0].share, guessable, hits*s.rate(1, n.rare[1]+n.novel[1]).share)
	if n.distinct > 0 { // one chance match, repeated, is one piece of evidence
		rates[1].rows = min(rates[1].rows, float64(n.distinct)/rates[1].share)
	}
	return rates
}
