package network

import (
	"math/rand/v2"

	"github.com/ebb-sampler/ebb/internal/columns/onehot"
	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/internal/vector"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// givenShare is the share of training rows of which something is given.
const givenShare = 0.25

// A tableObjective maximises the likelihood of each clean part under its posterior.
// At the optimum the posterior's mean is the true one, as with least squares.
type tableObjective struct {
	tablePass
	examples *onehot.Examples
	span     levels

	clean  kernel.Matrix // a value for each part of each row
	given  []float32
	truth  []float32 // the clean numbers, laid out as the mixture's cells
	counts []float32 // 1 where such a number counts and is not given, else 0
}

// drawLevel favours high levels. Choices and far tails are settled there, and
// their shares go wrong if those are neglected for the fine structure of numbers.
func (t *tableObjective) drawLevel(u float64, _ *rand.Rand) float64 {
	return t.span.clamp(logistic(u, 0.3, 0.7))
}

func (t *tableObjective) corrupt(inputs kernel.Matrix, q *noisedRows) {
	rows, width := len(q.rows), t.codec.GivenDim()
	x := diffusion.Batch{Rows: rows, Dim: q.noise.Cols, Data: vector.Flat(q.noise), Given: vector.Resize(&t.given, rows*width)}
	clear(x.Given)
	t.clean.Resize(rows, len(t.codec.Parts()))
	vector.Resize(&t.variance, rows)
	for i, row := range q.rows {
		t.variance[i] = q.sigma[i] * q.sigma[i]
		t.examples.Draw(t.clean.Row(i), int(row), q.random)
		vector.Scale(x.Row(i), q.sigma[i])
		t.codec.Spread(x.Row(i), t.clean.Row(i))
		if q.random.Float64() < givenShare {
			t.examples.Reveal(x.Given[i*width:][:width], int(row), q.random)
		}
	}
	t.observe(inputs, x)

	vector.Resize(&t.truth, rows*len(t.numbers))
	vector.Fill(vector.Resize(&t.counts, len(t.truth)), 1)
	parts := t.codec.Parts()
	for j, n := range t.numbers {
		for i := range rows {
			clean := t.clean.Data[i*len(parts):]
			t.truth[j*rows+i] = clean[n.index]
			if n.Gated && int(clean[n.index-1]) != len(parts[n.index-1].Prior)-1 {
				t.counts[j*rows+i] = 0
			}
		}
	}
	for _, b := range t.mixture.bounds {
		if b.exact() {
			t.counts[b.cell] = 0
		}
	}
}

// chosen returns the element of m for the option that row i takes in choice c.
func (t *tableObjective) chosen(m kernel.Matrix, c *choice, i int) *float32 {
	return &m.Data[(c.from+int(t.clean.Data[i*t.clean.Cols+c.index]))*m.Cols+i]
}

func (t *tableObjective) Gradient(dst, outputs kernel.Matrix) {
	posterior := t.infer(outputs)
	for c := range t.choices {
		for i := range outputs.Rows {
			*t.chosen(posterior, &t.choices[c], i)--
		}
	}
	t.mixture.gradient(t.truth, t.counts)
	kernel.Transpose(dst, t.outputs)
}

func (t *tableObjective) Loss(outputs kernel.Matrix) float64 {
	posterior, sum := t.infer(outputs), 0.0
	for c := range t.choices {
		for i := range outputs.Rows {
			sum -= portable.Log(float64(*t.chosen(posterior, &t.choices[c], i)) + 1e-18)
		}
	}
	return sum + t.mixture.loss(t.truth, t.counts)
}
