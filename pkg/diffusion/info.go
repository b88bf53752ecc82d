package diffusion

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

// Info is what a model says of itself: enough to plan a job without loading it.
type Info struct {
	Dim      int // values in a row, in the model's coordinates
	GivenDim int // values in a row of Batch.Given; 0 if nothing can be given

	// Extra names the columns that the denoiser stores in the Extra of its
	// destination, if that has room. A finished row has those of its last evaluation.
	Extra []string `json:",omitempty"`

	// Decoded, if above 0, says that rows are latents. At the level [Decode] the denoiser
	// stores the so many values that each stands for in the Extra of its destination.
	Decoded int `json:",omitempty"`

	// A point in the user's units is Shift + Scale·x, and so a noise level in
	// the user's units is Scale·σ. Nil and zero mean no shift and no scaling.
	Shift []float64
	Scale float64

	// Mean and Variance describe each coordinate of the clean rows. Covariance
	// is their Dim × Dim matrix. Each is nil where it is unknown or too large.
	Mean, Variance, Covariance []float64

	// SigmaMin and SigmaMax bound the levels at which the denoiser is of use.
	// Zero stands for 0.002 and 80 times the rows' largest deviation.
	SigmaMin, SigmaMax float64

	// Schedule lists, rising, the levels that the model was trained at, if it
	// has such a list. The auto grid is then not fitted.
	Schedule []float64
	// Discrete says that the denoiser answers only at the levels of Schedule,
	// so that every grid is moved onto them. The level that a user's rows hold
	// cannot move, and the denoiser answers there as at the nearest.
	Discrete bool

	// Equation is set if the model's forward process has noise that depends on the state.
	Equation *Equation

	// Cells is set if the forward process hides cells, each of Dim/Cells coordinates. The
	// denoiser then answers with a draw of the whole row, which it makes from the batch's seed.
	Cells int `json:",omitempty"`

	// Density is set if the model is a log density, known up to a constant.
	Density *Density `json:",omitempty"`

	// Exact says that the denoiser is a law's own posterior mean, and not a learnt one.
	Exact bool `json:",omitempty"`

	// Prefer replaces the solver package's defaults.
	Prefer Preference

	// Spins says that clean values are ±1. A sample then ends with each value
	// set to +1 with probability (1 + m)/2, where m is its barycentre.
	Spins bool
	// Mirror says that the law is symmetric about zero. A fair coin then picks
	// the sign of each sampled row. The denoiser serves rows of either sign.
	Mirror bool

	// Cost is the number of multiply-adds, or the time of that many, that one
	// row takes to denoise; 0 if unknown. It sizes batches, and the
	// effort spent on fitting a grid, so it must not depend on the machine.
	Cost float64
	// Batch is the number of rows that the model prefers in a call; 0 for any.
	Batch int
}

// Decode is the level at which a model of latents decodes them.
const Decode = 0

// A Preference names the way of sampling that suits a model. An empty field
// states none. Grid and Steps hold only with Solver, if that is set.
type Preference struct {
	Solver, Grid, Process string
	Steps                 int

	// Tuned, if not nil, serves requests for samples that say nothing of their steps.
	Tuned *Tuned `json:",omitempty"`
	// Even says that no feature of the law is much rarer or narrower than the others. An exact
	// model's default steps then start from a lower level.
	Even bool `json:",omitempty"`
	// Middle, if not 0, is the level around which a few steps are placed, in the model's coordinates.
	Middle float64 `json:",omitempty"`
}

// Tuned is a few steps of the default solver, fitted to one model.
type Tuned struct {
	Sigmas []float64 `json:"sigmas"` // falling to 0, in the model's coordinates
	Leans  []float64 `json:"leans"`  // see the solver package's Request
}

// Unit returns the length, in the user's units, of 1 in the model's coordinates.
func (info Info) Unit() float64 {
	if info.Scale == 0 {
		return 1
	}
	return info.Scale
}

// VarianceOf returns that of coordinate j of the clean rows, or 1 if it is unknown.
func (info Info) VarianceOf(j int) float64 {
	switch {
	case len(info.Variance) > 0:
		return info.Variance[j]
	case len(info.Covariance) > 0:
		return max(info.Covariance[j*info.Dim+j], 0)
	}
	return 1
}

// Spread returns the largest deviation of a coordinate of the clean rows, or 1
// if that is unknown or zero.
func (info Info) Spread() float64 {
	largest := 0.0
	for j := range info.Dim {
		largest = max(largest, info.VarianceOf(j))
	}
	return cmp.Or(math.Sqrt(largest), 1)
}

// Span returns the highest and the lowest level at which the model is of use.
func (info Info) Span() (hi, lo float64) {
	hi, lo = info.SigmaMax, info.SigmaMin
	if n := len(info.Schedule); n > 0 {
		hi, lo = cmp.Or(hi, info.Schedule[n-1]), cmp.Or(lo, info.Schedule[0])
	}
	deviation := info.Spread()
	return cmp.Or(hi, 80*deviation), cmp.Or(lo, 0.002*deviation)
}

// Validate reports the first field that no model could have.
func (info Info) Validate() error {
	if info.Dim < 1 || info.Dim > math.MaxInt32 || info.GivenDim < 0 || info.Decoded < 0 || info.Batch < 0 {
		return fmt.Errorf("the model claims rows of %d values with %d given, in batches of %d", info.Dim, info.GivenDim, info.Batch)
	}
	for _, field := range []struct {
		name   string
		values []float64
		size   int
		least  float64
	}{
		{"shift", info.Shift, info.Dim, -math.MaxFloat64},
		{"mean", info.Mean, info.Dim, -math.MaxFloat64},
		{"variance", info.Variance, info.Dim, 0},
		{"covariance", info.Covariance, info.Dim * info.Dim, -math.MaxFloat64},
		{"schedule", info.Schedule, len(info.Schedule), math.SmallestNonzeroFloat64},
		{"scale, range of σ or cost", []float64{info.Scale, info.SigmaMin, info.SigmaMax, info.Cost}, 4, 0},
	} {
		if len(field.values) != 0 && len(field.values) != field.size {
			return fmt.Errorf("the model's %s has %d values, not %d", field.name, len(field.values), field.size)
		}
		for _, v := range field.values {
			if !(v >= field.least && v <= math.MaxFloat64) {
				return fmt.Errorf("the model's %s holds %g", field.name, v)
			}
		}
	}
	if info.Cells < 0 || info.Cells > 0 && info.Dim%info.Cells != 0 {
		return fmt.Errorf("the model claims %d cells in rows of %d values", info.Cells, info.Dim)
	}
	if !slices.IsSorted(info.Schedule) {
		return errors.New("the levels of the model's schedule do not rise")
	}
	if info.Discrete && len(info.Schedule) == 0 {
		return errors.New("the model is discrete in time but has no schedule")
	}
	if info.Density != nil {
		return info.Density.validate(info.Dim)
	}
	return nil
}
