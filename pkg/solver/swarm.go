package solver

import (
	"cmp"
	"context"
	"math"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// A swarm is the particles of a few rows, n for each.
//
// A value y that is observed with noise s is the forward process's own state at the level s,
// in that direction. So above s the state there is y plus noise, whatever the model, and a
// row draws that path once for all its particles (Trippe et al. 2023; Cardoso et al. 2024).
// The particles take the solver's steps in the other directions, and are weighed by how
// likely the model finds the path. A [twist] steers them, and the weights undo that too.
type swarm struct {
	*run
	directions
	n, pass int
	rows    diffusion.Batch // get the result

	// These have a row for each particle. An estimate and its pull are those of this step and the last.
	state, normals, shift kernel.Matrix
	estimates, pulls      [2]kernel.Matrix
	given                 []float32

	path        []float64    // the state in the observed directions, for each row
	along       [3][]float32 // scratch, for each particle's values in them
	logWeights  []float64
	twists      []float64 // the log twist that each weight holds
	coalescence []float64 // for each row: see [swarm.resample]
	stray       []bool    // likewise: see [swarm.noteStray]

	twist
	selection
}

func newSwarm(r *run, rows int) *swarm {
	s := &swarm{run: r, n: r.Filter.Particles, directions: newDirections(r.Filter.Evidence, rows, r.x.Dim)}
	particles := rows * s.n
	s.path, s.coalescence, s.stray = make([]float64, rows*s.width), make([]float64, rows), make([]bool, rows)
	s.logWeights, s.twists = make([]float64, particles), make([]float64, particles)
	for k := range s.along {
		s.along[k] = make([]float32, particles*s.width)
	}
	s.twist, s.selection = newTwist(r.Filter.Probes, particles, s.width), newSelection(rows, s.n)
	return s
}

// solve replaces rows, which may bring their known values, by draws.
func (s *swarm) solve(ctx context.Context, rows diffusion.Batch) error {
	s.begin(rows)
	for i := range s.Updates {
		u := &s.Updates[i]
		s.estimates[0], s.estimates[1], s.pulls[0], s.pulls[1] = s.estimates[1], s.estimates[0], s.pulls[1], s.pulls[0]
		err := cmp.Or(ctx.Err(), s.denoise(ctx, s.estimates[0], s.state, i))
		if err == nil {
			err = s.steer(ctx, i)
		}
		if err != nil {
			return err
		}
		s.showHeaviest(i)
		s.draw(s.normals.Data, kernel.Step, i)
		if u.Z == 0 {
			break
		}
		s.resample(i)
		s.move(u, s.Sigmas[i+1])
	}
	s.finish()
	return nil
}

func (s *swarm) begin(rows diffusion.Batch) {
	s.rows, s.given = rows, s.given[:0]
	for _, m := range s.matrices() {
		m.Resize(rows.Rows*s.n, rows.Dim)
		clear(m.Data)
	}
	clear(s.logWeights)
	clear(s.twists)
	clear(s.coalescence)
	clear(s.stray)
	for i := range rows.Rows {
		if s.Filter.Evidence == nil {
			s.of[i].SetKnown(rows.Row(i))
		}
		for range s.n {
			s.given = append(s.given, rows.Slice(i, i+1).Given...)
		}
	}
	s.Law.addTo(s.batch(s.state), 0, func(z []float32) { s.draw(z, kernel.Start, 0) })

	s.draw(s.normals.Data, kernel.Observe, 0)
	now, z := s.along[0], s.along[1]
	s.project(now, s.state, s.n)
	s.project(z, s.normals, s.n)
	s.eachRow(s.Sigmas[0], func(i int, e *diffusion.Evidence, path []float64) {
		for j := range path {
			path[j] = math.FMA(math.Sqrt(above(s.Sigmas[0], e.Noise[j])), float64(z[i*s.n*s.width+j]), e.Values[j])
		}
		for p := i * s.n; p < (i+1)*s.n; p++ {
			change := s.part(now, p)
			for j, u := range path {
				change[j] = float32(u) - change[j]
			}
			clear(change[len(path):])
		}
	})
	s.lift(s.state, now, s.n)
}

func (s *swarm) matrices() []*kernel.Matrix {
	all := []*kernel.Matrix{&s.state, &s.normals, &s.shift, &s.estimates[0], &s.estimates[1], &s.pulls[0], &s.pulls[1]}
	for k := range s.responses {
		all = append(all, &s.responses[k])
	}
	return all
}

// above returns the variance that the forward process adds between the levels s and sigma.
func above(sigma, s float64) float64 { return (sigma - s) * (sigma + s) }

// eachRow calls visit with each row's state in the directions that are pinned at a level.
func (s *swarm) eachRow(sigma float64, visit func(i int, e *diffusion.Evidence, path []float64)) {
	for i, e := range s.of[:s.rows.Rows] {
		visit(i, e, s.path[i*s.width:][:pinned(e, sigma)])
	}
}

// part returns a particle's values in the observed directions.
func (s *swarm) part(all []float32, particle int) []float32 { return all[particle*s.width:][:s.width] }

// draw fills the particles with normals, which follow from the seed and the numbers of their rows.
func (s *swarm) draw(z []float32, purpose kernel.Purpose, step int) {
	kernel.Normal(z, s.n*s.rows.Dim, s.key(purpose, step), s.rows.FirstRow)
}

func (s *swarm) batch(m kernel.Matrix) diffusion.Batch {
	return diffusion.Batch{Rows: m.Rows, Dim: m.Cols, Data: m.Data, Seed: s.rows.Seed, FirstRow: s.rows.FirstRow * uint64(s.n)}
}

// denoise evaluates the model at the level of step i, in calls of the size that it prefers.
func (s *swarm) denoise(ctx context.Context, dst, x kernel.Matrix, i int) error {
	from, most := s.batch(x), cmp.Or(s.Filter.Batch, x.Rows)
	from.Given = s.given
	for first := 0; first < x.Rows; first += most {
		end := min(first+most, x.Rows)
		if err := s.denoiser.Denoise(ctx, s.batch(dst).Slice(first, end), from.Slice(first, end), s.Sigmas[i]); err != nil {
			return err
		}
	}
	if k := kernel.FirstNonFinite(dst.Data); k >= 0 {
		return &NonFiniteError{Row: s.rows.FirstRow + uint64(k/(s.n*x.Cols)), Step: i + 1, Steps: s.Steps()}
	}
	return nil
}

// move takes the particles through an update to the next level, and weighs them.
func (s *swarm) move(u *Update, next float64) {
	term := func(a float64, m kernel.Matrix) kernel.Term { return kernel.Term{A: float32(a), X: m.Data} }
	mean, shift, z := s.along[0], s.along[1], s.along[2]

	// The proposal is the model's step plus Z·shift, in the directions that are not pinned.
	kernel.Combine(s.state.Data, term(u.X, s.state), term(u.D[0], s.estimates[0]), term(u.D[1], s.estimates[1]))
	kernel.Combine(s.shift.Data, term(u.D[0]/u.Z, s.pulls[0]), term(u.D[1]/u.Z, s.pulls[1]))
	s.project(mean, s.state, s.n)
	s.project(shift, s.shift, s.n)
	s.project(z, s.normals, s.n)
	s.eachRow(u.Sigma, func(i int, e *diffusion.Evidence, path []float64) {
		s.follow(i, e, path, u, next)
	})
	s.lift(s.shift, shift, s.n)
	kernel.Combine(s.state.Data, term(1, s.state), term(u.Z, s.normals), term(u.Z, s.shift))
	s.lift(s.state, mean, s.n)

	// The log of the model's density over the proposal's is −shift·(normals + shift/2).
	kernel.Combine(s.normals.Data, term(1, s.normals), term(0.5, s.shift))
	ratios := s.scalars[:s.state.Rows]
	kernel.RowDots(ratios, s.shift, s.normals)
	for p, ratio := range ratios {
		s.logWeights[p] -= float64(ratio)
	}
}

// follow moves a row's path on, and weighs each particle by the model's density of that. It
// turns the means of their steps and their shifts into what must be added in these directions.
func (s *swarm) follow(i int, e *diffusion.Evidence, path []float64, u *Update, next float64) {
	means, shifts, z := s.along[0], s.along[1], s.along[2]
	first, end, staying := i*s.n, (i+1)*s.n, pinned(e, next)
	for j, y := range e.Values[:staying] { // a Brownian bridge to y
		left := above(next, e.Noise[j])
		r := left / above(u.Sigma, e.Noise[j])
		path[j] = math.FMA(math.Sqrt(left*(1-r)), float64(z[first*s.width+j]), math.FMA(r, path[j]-y, y))
	}
	for p := first; p < end; p++ {
		mean, shift, z, squares := s.part(means, p), s.part(shifts, p), s.part(z, p), 0.0
		for j, to := range path[:staying] {
			miss := to - float64(mean[j])
			squares = math.FMA(miss, miss, squares)
			mean[j], shift[j] = float32(math.FMA(-u.Z, float64(z[j]), miss)), -shift[j]
		}
		squares /= u.Z * u.Z
		for j := staying; j < len(path); j++ { // the step passes y, as two ancestral steps with one estimate
			y, noise, from := e.Values[j], e.Noise[j], float64(mean[j])
			estimate := math.FMA(-u.X, path[j], from) / (1 - u.X)
			before, after := portable.Square(noise/u.Sigma), min(portable.Square(next/noise), 1)
			squares += portable.Square(y-math.FMA(before, path[j]-estimate, estimate)) / (noise * noise * (1 - before))
			deviation := portable.Mul(next, math.Sqrt(1-after))
			mean[j], shift[j] = float32(math.FMA(deviation-u.Z, float64(z[j]), math.FMA(after, y-estimate, estimate)-from)), -shift[j]
		}
		clear(mean[len(path):])
		clear(shift[len(path):])
		s.logWeights[p] -= portable.Mul(0.5, squares)
	}
}
