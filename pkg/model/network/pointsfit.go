package network

import (
	"cmp"
	"slices"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/cloud"
	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/mlp"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/internal/vector"
	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/table"
)

const (
	// maxCovarianceDim is the most dimensions for which a model keeps a covariance.
	maxCovarianceDim = 128
	maxMirrors       = 32
)

// Screening says what training on points did with extremes that few rows share.
type Screening struct {
	SetAside []int // the rows that were left out, counted from 1
	PulledIn int   // the number of cells that were moved towards their column's centre
	// Unmodelled is the number of groups of very different place or size that
	// [Options.SpectralNorm] had to treat as one, or 0.
	Unmodelled int
}

func newDataset(f *table.Frame, o Options) (*dataset, error) {
	least := cmp.Or(o.MinSubjects, privacy.DefaultMinSubjects)
	if f.Rows < least {
		return nil, advice.Errorf("a model of %d rows would give them away: it needs %d, or %s", f.Rows, least, advice.Set("MinSubjects", 1))
	}
	if _, err := codec.FitPoints(f); err != nil { // its errors name the user's own rows
		return nil, err
	}
	values, dim, _ := f.Points()
	survey := cloud.Cloud{Values: values, Dim: dim}.Survey(least)
	screening := Screening{PulledIn: survey.PulledIn}
	for _, i := range survey.SetAside {
		screening.SetAside = append(screening.SetAside, f.RowNumber(i))
	}
	if o.SpectralNorm && len(survey.Groups) > 1 {
		screening.Unmodelled, survey.Groups = len(survey.Groups), [][]int{slices.Concat(survey.Groups...)}
	}

	schema := *f.Schema
	schema.Element = table.Float64
	kept := table.NewPoints(&schema, survey.Values)
	c, err := codec.FitPoints(kept)
	if err != nil {
		return nil, err
	}
	x, err := c.Encode(kept, 0)
	if err != nil {
		return nil, err
	}
	h := plainHead(secondMoments(x))
	h.covariance = covarianceOf(x)
	h.fitGroups(x, survey, least)
	if dim <= maxWaveDim && !o.SpectralNorm {
		h.waves = octaves
	}
	return &dataset{
		codec: c, head: h, rows: x.Rows, row: x.Row, energy: float64(dim), screening: screening, fine: h.waves > 0, minSubjects: least,
		newObjective: func() mlp.Objective { return newScoreMatching(newPointsObjective(h, x), h, dim) },
	}, nil
}

// fitGroups finds the rotation, turns x, and describes its groups. It overwrites
// the survey's values.
func (h *pointsHead) fitGroups(x diffusion.Batch, s cloud.Survey, least int) {
	s.Values = portable.AppendAs(s.Values[:0], x.Data...)
	bulk := slices.MaxFunc(s.Groups, func(a, b []int) int { return len(a) - len(b) })
	h.rotation = rotationOnto(s.LongAxes(bulk, min(maxMirrors, x.Dim-1, len(bulk)/(2*least))))
	if len(h.rotation.mirrors) > 0 {
		h.turnRows(x, s.Cloud)
	}
	if len(s.Groups) == 1 {
		h.groups[0].variance = secondMoments(x)
		return
	}
	h.groups = nil
	for _, rows := range s.Groups {
		g := group{share: float64(len(rows)) / float64(x.Rows)}
		g.mean, g.variance = s.Moments(rows)
		if len(rows) >= min(leastDetailedRows, len(bulk)) {
			g.detail = 1
		}
		h.groups = append(h.groups, g)
	}
}

// turnRows turns x and its copy. Where some columns decide another, a turned column
// holds only rounding errors, and becomes constant.
func (h *pointsHead) turnRows(x diffusion.Batch, wide cloud.Cloud) {
	for i := range x.Rows {
		h.rotation.turn(wide.Row(i))
	}
	portable.AppendAs(x.Data[:0], wide.Values...)
	for j, variance := range secondMoments(x) {
		for k := j; variance < 1e-10*h.variance[j] && k < len(x.Data); k += x.Dim {
			x.Data[k], wide.Values[k] = 0, 0
		}
	}
}

// secondMoments returns the variances of centred rows.
func secondMoments(x diffusion.Batch) []float64 {
	variance := make([]float64, x.Dim)
	for i := range x.Rows {
		for j, v := range x.Row(i) {
			variance[j] += float64(v) * float64(v) / float64(x.Rows)
		}
	}
	return variance
}

// covarianceOf returns that of centred rows, or nil if they are too wide.
func covarianceOf(x diffusion.Batch) []float64 {
	if x.Dim > maxCovarianceDim {
		return nil
	}
	covariance := make([]float64, x.Dim*x.Dim)
	var sum kernel.Matrix
	const run = 1024 // rows summed in float32
	for i := 0; i < x.Rows; i += run {
		rows := kernel.Dense(x.Data, x.Rows, x.Dim).Slice(i, min(i+run, x.Rows))
		for k, v := range vector.Flat(vector.TransposeTimes(&sum, rows, rows)) {
			covariance[k] += float64(v) / float64(x.Rows)
		}
	}
	return covariance
}
