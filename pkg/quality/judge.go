package quality

import (
	"context"
	"math"
)

// A Range is where a figure would fall, about 19 times in 20, if B were as many
// real rows, of other subjects than A's.
type Range [2]float64

// A Share is a part of B's rows, from 0 to 1, beside what real rows would score.
type Share struct {
	Share float64 `json:"share"`
	Range Range   `json:"range"`
	// Excess says that the share is too far above the range to be chance.
	Excess bool `json:"excess"`
}

// A Judgement holds the figures of a comparison against chance.
type Judgement struct {
	Verdict Verdict `json:"verdict"`

	ShapeRange Range `json:"shape_range"`
	TrendRange Range `json:"trend_range"`

	// Detection is the AUC of a classifier that tells B's rows from A's: 0.5 if it cannot, and 1 if it always can.
	Detection      float64 `json:"detection"`
	DetectionRange Range   `json:"detection_range"`

	Rules   []Rule  `json:"rules"` // those of A, the most broken first
	Privacy Privacy `json:"privacy"`

	// Subjects has a number for each row of A, equal within a subject, or is nil if each row is its own.
	Subjects []int32 `json:"-"`
	// Independent is the number of independent rows that each side is worth.
	Independent [2]float64 `json:"-"`
}

// Judge tests the rows behind some figures, and sets the ranges of their columns
// and pairs. The seed picks subsamples and permutations.
func Judge(ctx context.Context, f *Figures, seed uint64) (*Judgement, error) {
	s := newStudy(f, seed)
	j := &Judgement{Subjects: s.subjects[0], Independent: s.independent(f.Sizes)}
	if err := s.setRanges(ctx, j); err != nil {
		return nil, err
	}
	source := s
	if f.scope.Learnt != nil {
		source = newStudy(f.scope.Learnt, seed)
	}
	broken, err := source.checkRules(ctx, j)
	if err != nil {
		return nil, err
	}
	var leaks []Fault
	if !s.scope.Joined {
		leaks = source.checkPrivacy(ctx, &j.Privacy)
	}
	differences := s.checkLaw(ctx, j)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	j.Verdict = s.verdict(leaks, append(broken, differences...))
	return j, nil
}

// A rate is a share of some rows, and the independent rows that those are worth.
type rate struct{ share, rows float64 }

// evidence returns the likelihood-ratio statistic for two rates to differ.
func evidence(a, b rate) float64 {
	pooled, sum := (a.share*a.rows+b.share*b.rows)/(a.rows+b.rows), 0.0
	for _, r := range []rate{a, b} {
		if r.share > 0 {
			sum += r.rows * r.share * math.Log(r.share/pooled)
		}
		if r.share < 1 {
			sum += r.rows * (1 - r.share) * math.Log((1-r.share)/(1-pooled))
		}
	}
	return 2 * sum
}

// against holds B's rate against that of real rows. It is one of some tries,
// which together raise a false alarm in under one comparison of a thousand.
func against(b, real rate, tries int) Share {
	const usual, alarming = 3.84, 12     // of χ² with one degree of freedom
	many := 2 * math.Log(float64(tries)) // Bonferroni's correction
	s := Share{Share: b.share, Excess: b.share > real.share && evidence(real, b) > alarming+many}
	for end := range s.Range {
		inside, outside := real.share, float64(end)
		for range 30 {
			if middle := (inside + outside) / 2; evidence(real, rate{middle, b.rows}) < usual+many {
				inside = middle
			} else {
				outside = middle
			}
		}
		s.Range[end] = math.Round(inside*1e8) / 1e8
	}
	return s
}
