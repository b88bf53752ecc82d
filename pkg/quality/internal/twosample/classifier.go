package twosample

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ebb-sampler/ebb/pkg/quality/internal/boost"
)

// A Detection says how well a classifier tells the sets apart, on rows that it
// has not seen (Lopez-Paz and Oquab, 2017).
type Detection struct {
	AUC       float64
	Deviation float64   // of the AUC about a half, where the law is the same
	Size      float64   // as in a Difference
	Gains     []float64 // what each feature was worth to the classifier
}

// Detect trains boosted trees on the rows that are not held out, and tests them on those that are.
func (p *Pool) Detect(ctx context.Context, heldOut []bool) Detection {
	var train, test []int32
	var trained, tested [2]float64
	for i := range int32(p.rows()) {
		if heldOut[i] {
			test = append(test, i)
			tested[p.side(i)]++
		} else {
			train = append(train, i)
			trained[p.side(i)]++
		}
	}
	if min(trained[0], trained[1], tested[0], tested[1]) == 0 {
		return Detection{AUC: 0.5, Deviation: 0.5}
	}
	features := make([]boost.Feature, len(p.Features))
	for j, f := range p.Features {
		features[j] = f.Feature
	}
	scores, gains := boost.Fit(ctx, features, p.Sizes[0], train, test)

	// The AUC is a half plus the gap between the sets' mean ranks, with ranks from −½ to ½.
	slices.SortStableFunc(test, func(i, k int32) int { return cmp.Compare(scores[i], scores[k]) })
	d, ranks := Detection{AUC: 0.5, Gains: gains}, make([]float64, p.rows())
	var sorted [2][]float64
	for first, end := 0, 0; first < len(test); first = end {
		for end < len(test) && scores[test[end]] == scores[test[first]] {
			end++
		}
		for _, i := range test[first:end] {
			side := p.side(i)
			ranks[i], sorted[side] = float64(first+end-len(test))/float64(2*len(test)), append(sorted[side], scores[i])
			d.AUC += float64(2*side-1) * ranks[i] / tested[side]
		}
	}
	d.AUC = min(max(d.AUC, 0), 1)
	d.Deviation = p.deviation(ranks, tested)
	gap, chance := stat.KolmogorovSmirnov(sorted[0], nil, sorted[1], nil), 3*d.Deviation
	d.Size = math.Sqrt(max(gap*gap-chance*chance, 0))
	return d
}

// deviation is that of the gap in mean rank, if units are independent. It is never
// under that for independent rows, which is the steadier estimate where one set is small.
func (p *Pool) deviation(ranks []float64, tested [2]float64) float64 {
	var byUnit, byRow float64
	for _, unit := range p.Units {
		sum := 0.0
		for _, i := range unit {
			sum, byRow = sum+ranks[i], byRow+ranks[i]*ranks[i]/(tested[0]*tested[1])
		}
		mean := sum / tested[p.side(unit[0])]
		byUnit += mean * mean
	}
	return math.Sqrt(max(byUnit, byRow))
}
