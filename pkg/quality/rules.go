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
		rule := Rule{t.Sentence, t.Columns, against(b, real, len(heldOut))}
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

// halves splits A's chosen rows, and keeps subjects and duplicates whole.
func (s *study) halves() (halves [2][]int) {
	for _, i := range s.rows[0] {
		half := s.half(s.unit(0, i))
		halves[half] = append(halves[half], i)
	}
	return halves
}
