package spin

import (
	"fmt"
	"math"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
)

// Every limit here widens as n falls, by as much as an honest matrix fluctuates.
const (
	surprise    = 16 // a sum of squares is refused if its chance is under e⁻¹⁶
	maxKurtosis = 12 // normal entries have 3
)

func checkBeta(kind string, beta float64) error {
	switch {
	case kind == skName && beta >= 1:
		return fmt.Errorf("beta is %g, and must be below 1: from there on the model is a spin glass, which this method cannot sample", beta)
	case kind == skName && !(beta >= 0):
		return fmt.Errorf("beta must be from 0 to below 1, not %g", beta)
	case kind == spikedName && beta <= 1:
		return fmt.Errorf("beta is %g, and must be above 1: a weaker spike leaves no trace in the top eigenvector, where this method starts", beta)
	case kind == spikedName && !(beta <= maxBeta):
		return fmt.Errorf("beta must be above 1 and at most %d, not %g", maxBeta, beta)
	}
	return nil
}

func checkSK(m *Model) error {
	variance, err := checkWigner(m.matrix, m.packed, "the matrix", 0)
	if err != nil {
		return err
	}
	effective := m.beta * math.Sqrt(variance)
	if effective >= 1 && unlikely(variance, pairs(m.size()), 0) {
		return fmt.Errorf("the matrix has entries of variance %.4g/n, which makes beta %.4g in effect, and it must be below 1", variance, effective)
	}
	return nil
}

// checkSpiked requires a top eigenvalue near β + 1/β, whose eigenvector is a noisy
// vector of signs, and noise that passes for couplings once that is taken out.
func checkSpiked(a kernel.Matrix, s spectrum, beta float64) error {
	n := float64(a.Rows)
	top := s.top + beta/n // with the diagonal that the spike would have
	noise := kernel.NewMatrix(a.Rows, a.Rows)
	fourths := 0.0
	for i, u := range s.vector {
		fourths = math.FMA(u*u*u, u, fourths)
		for j, v := range s.vector {
			if i != j {
				noise.Row(i)[j] = float32(math.FMA(-top, u*v, float64(a.Row(i)[j])))
			}
		}
	}
	if _, err := checkWigner(noise, kernel.Pack(noise), "the matrix, less its top eigenvector,", 1); err != nil {
		return err
	}
	if want := beta + 1/beta; math.Abs(top-want) > 7/math.Sqrt(n)+float64(0.02*want) {
		if top < 2+edgeSlack(n)/2 {
			return fmt.Errorf("the matrix shows no spike: its top eigenvalue is %.3g, and beta = %g would put it near %.3g", top, beta, want)
		}
		return fmt.Errorf("beta = %g does not fit the matrix, whose top eigenvalue of %.3g suggests beta = %.3g", beta, top, (top+math.Sqrt(math.FMA(top, top, -4)))/2)
	}
	signal := 1 - 1/(beta*beta)
	if got, want := n*fourths, math.FMA(-2*signal, signal, 3); got > float64(want*(1.1+12/(beta*math.Sqrt(n)))) {
		return fmt.Errorf("the spike is not a vector of ±1: the top eigenvector has kurtosis %.3g, not about %.3g", got, want)
	}
	return nil
}

// checkWigner requires entries that look independent, with mean 0 and variance
// 1/n, and returns n times their variance. A number of eigenvectors have been
// removed from a, and each took a row's worth of its freedom.
func checkWigner(a kernel.Matrix, packed *kernel.Packed, name string, removed int) (variance float64, err error) {
	n, m := float64(a.Rows), measure(a)
	entries, free := 2*pairs(a.Rows), pairs(a.Rows-removed)
	if free < 3 {
		return 1, nil // too few numbers to judge
	}
	variance = n * m.squares / (2 * free)
	if float64(m.nonzero) < entries/3 {
		return 0, fmt.Errorf("%s is sparse: %.3g%% of its entries are not zero, and the method needs every spin weakly coupled to all others", name, 100*float64(m.nonzero)/entries)
	}
	if kurtosis := entries * m.fourths / (m.squares * m.squares); kurtosis > maxKurtosis {
		return 0, fmt.Errorf("%s is sparse or heavy-tailed: a few entries carry its weight (their kurtosis is %.3g, a normal's is 3)", name, kurtosis)
	}
	if unlikely(variance, free, 0.05) {
		return 0, fmt.Errorf("%s is not scaled: its entries have variance %.3g, and the method needs 1/n = %.3g", name, variance/n, 1/n)
	}
	for i, r := range m.rowSquares {
		if ratio := n * r / m.squares; unlikely(ratio, (n-1-float64(removed))/2, 0.25) {
			return 0, fmt.Errorf("%s is uneven: the entries of row %d have %.3g times the variance of the rest", name, i+1, ratio)
		}
	}
	s, scale := findSpectrum(packed, a.Rows), math.Sqrt(m.squares/n)
	for _, edge := range []float64{s.top, s.bottom} {
		if math.Abs(edge)/scale > 2+edgeSlack(n) {
			return 0, fmt.Errorf("%s has an outlying eigenvalue of %.3g: independent entries of mean 0 keep all within about ±%.3g", name, edge, 2*scale)
		}
	}
	if min(s.top, -s.bottom)/scale < 2-float64(1.5*edgeSlack(n)) {
		return 0, fmt.Errorf("%s does not have independent entries: its eigenvalues span %.3g to %.3g, not about ±%.3g", name, s.bottom, s.top, 2*scale)
	}
	return variance, nil
}

func pairs(n int) float64 { return float64(n * (n - 1) / 2) }

// edgeSlack is how far beyond 2 the Tracy–Widom law lets the top eigenvalue stray.
func edgeSlack(n float64) float64 { return float64(6 * portable.Pow(n, -2.0/3)) }

// unlikely reports whether the mean of count squared standard normals cannot be
// ratio, by Chernoff's bound. A ratio within a factor of exp(slack) of 1 passes.
func unlikely(ratio, count, slack float64) bool {
	log := portable.Log(ratio)
	return math.Abs(log) > slack && count/2*(ratio-1-log) > surprise
}
