package quality

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/internal/columns/rules"
)

// A Rule holds in all or nearly all of A's rows. Its Share is that of B's rows which break it.
type Rule struct {
	Text    string   `json:"text"`
	Columns []string `json:"columns"`
	Share
}

// mostBroken is the share of real rows past which a rule is none.
const mostBroken = 0.1

// checkRules returns the rules that B breaks more often than real rows do. It finds
// them in half of A's subjects and holds the others out, since rows keep a rule that
// was fitted to them better than other real rows would.
func (s *study) checkRules(ctx context.Context, j *Judgement) (faults []Fault, err error) {
	j.Rules = []Rule{}
	halves := s.halves()
	if s.Points || len(halves[0]) == 0 || len(halves[1]) == 0 {
		return nil, nil
	}
	open, err := privacy.Protect(s.frames[0].Pick(halves[0]), privacy.Options{MinSubjects: 1}) // nothing is stored
	if err != nil {
		return nil, err
	}
	set, err := rules.Find(ctx, open, rules.Options{})
	if err != nil {
		return nil, err
	}
	heldOut := set.Tally(s.frames[0].Pick(halves[1]))
	for k, t := range set.Tally(s.frames[1].Pick(s.rows[1])) {
		real, b := rate{float64(heldOut[k].Broken) / float64(len(halves[1])), s.worth[0] / 2}, s.rate(1, t.Broken)
		if heldOut[k].Rows == 0 || float64(heldOut[k].Broken) > mostBroken*float64(heldOut[k].Rows) {
			continue
		}
		if t.Rate == 0 && real.share == 0 && len(t.Breakers) > 0 {
			// Arithmetic is no trait of a subject, unless the rows that break it show that it is.
			together := s.rowsOfEachSubject(t.Breakers)
			real.rows, b.rows = max(real.rows, float64(len(halves[1]))/together), max(b.rows, float64(len(s.rows[1]))/together)
		}
		if slices.ContainsFunc(t.Cells, func(c rules.Cell) bool { return !s.mayQuote(c) }) {
			t.Sentence = "only some values of " + List(t.Columns) + " go together"
		}
		rule := Rule{t.Sentence, t.Columns, against(b, real, len(heldOut)*max(s.scope.Parts, 1))}
		if j.Rules = append(j.Rules, rule); rule.Excess {
			excess := b.share - real.share
			faults = append(faults, Fault{
				Kind: RuleFault, Columns: t.Columns, Size: excess, Bad: real.share == 0 || excess >= tolerance,
				Text: fmt.Sprintf("%s break the rule “%s”, against %s of real ones", Percent(b.share), t.Sentence, Percent(real.share)),
			})
		}
	}
	slices.SortStableFunc(j.Rules, func(p, q Rule) int {
		return cmp.Compare(max(q.Share.Share-q.Range[1], 0), max(p.Share.Share-p.Range[1], 0))
	})
	return faults, nil
}

// mayQuote reports whether enough real subjects share a cell that a rule names.
func (s *study) mayQuote(c rules.Cell) bool {
	enough, _ := s.censuses[0]().NewCounter(c.Column).AddWhere(s.Sizes[0], func(row int) bool { return s.frames[0].At(row, c.Column) == c.Value })
	return enough
}

// rowsOfEachSubject returns how many of some chosen rows of B share a subject with one of them, on average.
func (s *study) rowsOfEachSubject(chosen []int32) float64 {
	pairs, seen := 0, map[int32]int{}
	for _, k := range chosen {
		subject := s.subject(1, s.rows[1][k])
		pairs += 2*seen[subject] + 1
		seen[subject]++
	}
	return float64(pairs) / float64(len(chosen))
}

// halves splits A's chosen rows, and keeps subjects and duplicates whole.
func (s *study) halves() (halves [2][]int) {
	for _, i := range s.rows[0] {
		half := s.half(s.unit(0, i))
		halves[half] = append(halves[half], i)
	}
	return halves
}
