package solver

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// A selection is the scratch memory for choosing among the particles of a row.
type selection struct {
	weights  []float64
	copies   []int
	uniforms []float32 // one for each row
}

func newSelection(rows, n int) selection {
	return selection{make([]float64, n), make([]int, n), make([]float32, rows)}
}

func (s *swarm) drawUniforms(step int) {
	kernel.Uniform(s.uniforms[:s.rows.Rows], 1, s.key(kernel.Resample, step), s.rows.FirstRow)
}

// weigh sets the weights of a row's particles, which sum to 1, and returns the sum of their squares.
func (s *swarm) weigh(row int) (squares float64) {
	logs, total := s.logWeights[row*s.n:][:s.n], 0.0
	top := slices.Max(logs)
	for k, log := range logs {
		s.weights[k] = portable.QuickExp(log - top)
		total += s.weights[k]
	}
	for k := range s.weights {
		s.weights[k] /= total
	}
	return portable.Dot(s.weights, s.weights)
}

// resample replaces light particles by copies of heavy ones, in each row whose effective
// number is under half. It adds up the chances that this gives two particles one ancestor.
func (s *swarm) resample(step int) {
	s.drawUniforms(step)
	for row := range s.rows.Rows {
		squares := s.weigh(row)
		if squares*float64(s.n) <= 2 {
			continue
		}
		s.coalescence[row] += squares - 1/float64(s.n)
		s.countCopies(s.n, s.uniforms[row])
		first, free := row*s.n, 0
		for k, copies := range s.copies {
			for ; copies > 1; copies-- {
				free += slices.Index(s.copies[free:], 0)
				s.copies[free] = 1
				for _, m := range [...]kernel.Matrix{s.state, s.estimates[0], s.estimates[1], s.pulls[0], s.pulls[1]} {
					copy(m.Row(first+free), m.Row(first+k))
				}
				s.twists[first+free] = s.twists[first+k]
			}
		}
		clear(s.logWeights[first:][:s.n])
	}
}

// countCopies shares out some draws among the particles, by systematic resampling.
func (s *swarm) countCopies(draws int, uniform float32) {
	clear(s.copies)
	k, sum := 0, s.weights[0]
	for draw := range draws {
		for at := (float64(draw) + float64(uniform)) / float64(draws); sum < at && k < s.n-1; sum += s.weights[k] {
			k++
		}
		s.copies[k]++
	}
}

// finish gives each row the estimate of one of its particles, with the values that are still pinned.
func (s *swarm) finish() {
	const collapsed = 0.9 // about the chance that two particles share an ancestor
	estimates := s.estimates[0]
	kernel.Add(estimates.Data, estimates.Data, s.pulls[0].Data)
	change, z := s.along[0], s.along[1]
	s.project(change, estimates, s.n)
	s.project(z, s.normals, s.n)
	s.eachRow(s.Sigmas[s.Steps()-1], func(row int, e *diffusion.Evidence, path []float64) {
		for p := row * s.n; p < (row+1)*s.n; p++ {
			change, z := s.part(change, p), s.part(z, p)
			for j := range path {
				change[j] = float32(math.FMA(e.Noise[j], float64(z[j]), e.Values[j]) - float64(change[j]))
			}
			clear(change[len(path):])
		}
	})
	s.lift(estimates, change, s.n)
	for _, r := range s.Filter.ranges() {
		for k := r.Column; k < len(estimates.Data); k += estimates.Cols {
			estimates.Data[k] = min(max(estimates.Data[k], float32(r.Lo)), float32(r.Hi))
		}
	}

	s.drawUniforms(s.Steps())
	for row := range s.rows.Rows {
		out, squares := s.rows.Slice(row, row+1), s.weigh(row)
		if s.Filter.Mean {
			clear(out.Data)
			for k, weight := range s.weights {
				kernel.Combine(out.Data, kernel.Term{A: 1, X: out.Data}, kernel.Term{A: float32(weight), X: estimates.Row(row*s.n + k)})
			}
		} else {
			s.countCopies(1, s.uniforms[row])
			copy(out.Data, estimates.Row(row*s.n+slices.Index(s.copies, 1)))
		}
		if len(out.Extra) == s.ExtraDim() {
			tallies := out.Extra[len(out.Extra)-filterTallies:]
			clear(tallies)
			if s.coalescence[row]+squares >= collapsed {
				tallies[TallyCollapsed] = 1
			}
			if s.stray[row] {
				tallies[TallyStray] = 1
			}
		}
	}
}

// showHeaviest gives the trace the heaviest particle of each row, with its estimate given the observation.
func (s *swarm) showHeaviest(step int) {
	if s.trace == nil {
		return
	}
	for row := range s.rows.Rows {
		logs := s.logWeights[row*s.n:][:s.n]
		p := row*s.n + max(slices.Index(logs, slices.Max(logs)), 0)
		copy(s.rows.Row(row), s.state.Row(p))
		kernel.Add(s.answer().Row(row), s.estimates[0].Row(p), s.pulls[0].Row(p))
	}
	s.show(step)
}
