package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/http"
	"slices"
	"time"

	"github.com/ebb-sampler/ebb/internal/app/picture"
	"github.com/ebb-sampler/ebb/internal/app/plot"
	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// The bounds on a trace.
const (
	traceWithin = 2 * time.Minute
	traceRows   = 500
	traceImages = 9
	traceWork   = 1e10    // multiply-adds, unless four rows take more
	traceValues = 1 << 15 // in a state, unless one row has more
	traceDim    = 1 << 18
	maxMoments  = 64
	heldValues  = 1 << 21 // in all the states that are kept
)

// A moment is the traced rows at one step, in the user's columns.
type moment struct {
	step       int
	level      float64 // σ, or the time where the noise depends on the state
	state      *table.Frame
	barycentre *table.Frame // nil if the model has none
}

// traceSize returns the number of rows to trace, and whether that is known to be little work.
func (v *view) traceSize() (rows int, cheap bool) {
	info, record := v.order.Info, v.job.Record()
	if v.plan.Steps() < 2 || info.Dim > traceDim || v.plan.Decoded > 0 {
		return 0, false
	}
	work := cmp.Or(info.Cost, traceWork) * float64(v.plan.Evaluations())
	rows = min(int(min(max(traceWork/work, 4), traceRows)), max(traceValues/info.Dim, 1))
	if v.images {
		rows = min(rows, traceImages)
	}
	rows = int(min(uint64(rows), record.Length()))
	return rows, float64(rows)*work <= traceWork
}

// replayRows takes the job's first rows along its plan again.
func (v *view) replayRows(ctx context.Context, rows int) ([]moment, error) {
	record, info := v.job.Record(), v.order.Info
	columns := &codec.Codec{}
	if err := v.broker.DecodeJSONBlob(ctx, record.Codec, columns); err != nil {
		return nil, err
	}
	if columns.Dim() != info.Dim || columns.Schema().Width() != v.schema.Width() {
		return nil, fmt.Errorf("the codec of job %s does not fit its model", record.ID)
	}
	if columns.IsPoints() { // without the rounding of spins, or the scaling of an early stop
		columns = codec.Points(v.schema.Shape, nil, info.Shift, info.Unit())
	}
	decode := func(x diffusion.Batch, given []float32, factor float64) *table.Frame {
		x.Data, x.Given, x.Seed, x.FirstRow = slices.Clone(x.Data), given, record.Seed, record.FirstRow
		for i := range x.Data {
			x.Data[i] *= float32(factor)
		}
		return columns.Decode(x)
	}

	var moments []moment
	steps := v.plan.Steps()
	stride := (steps-1)/min(maxMoments, heldValues/(rows*info.Dim)) + 1
	last, err := v.job.Trace(ctx, rows, func(s solver.Snapshot) {
		if s.Step%stride != 0 {
			return
		}
		shrink := 1.0
		if v.images || !v.schema.IsPoints() && info.Cells == 0 { // pixels and cells have a range that the noise would burst
			shrink = 1 / math.Hypot(1, s.Sigma/info.Unit())
		}
		m := moment{step: s.Step, level: s.Time, state: decode(s.State, s.State.Given, shrink)}
		if v.plan.Answer() != solver.AnswerScore {
			m.level, m.barycentre = s.Sigma, decode(s.Barycentre, s.State.Given, 1)
		}
		moments = append(moments, m)
	})
	if err != nil {
		return nil, err
	}
	end := moment{step: steps, level: v.plan.Sigmas[steps] * v.plan.Unit, state: decode(last, last.Given, 1)}
	if v.plan.Answer() != solver.AnswerScore && end.level == 0 {
		end.barycentre = end.state
	}
	return append(moments, end), nil
}

// A scene is a moment, ready to draw: as points on two axes, or as images.
type scene struct {
	Step  int     `json:"step"`
	Level float64 `json:"level"`

	X *plot.Axis `json:"x"`
	Y *plot.Axis `json:"y"` // nil for one column
	// Each row's places on the two axes, in thousandths, or -1 for none.
	Particles   [][2]int `json:"particles"`
	Barycentres [][2]int `json:"barycentres"`

	Sheets [][]byte `json:"sheets"` // PNG: the states, and their barycentres
}

// trace returns the path of the job's first rows, in the columns x and y.
func (v *view) trace(r *http.Request) (any, error) {
	at, err := v.indices(r, "x", "y")
	if err != nil {
		return nil, err
	}
	rows, _ := v.traceSize()
	if rows == 0 {
		return nil, fmt.Errorf("%w: the job has no path to show", errBadRequest)
	}
	if v.replay == nil {
		if v.replay, err = v.replayRows(r.Context(), rows); err != nil {
			return nil, err
		}
	}
	scenes := make([]scene, len(v.replay))
	var pixels picture.Range // which the finished images decide
	for i, m := range slices.Backward(v.replay) {
		s := &scenes[i]
		s.Step, s.Level = m.step, m.level
		if !v.images {
			v.place(s, m, v.columns[at[0]], v.columns[at[1]])
			continue
		}
		s.Sheets = make([][]byte, 2)
		for k, f := range []*table.Frame{m.state, cmp.Or(m.barycentre, m.state)} {
			if s.Sheets[k], pixels, err = sheet(pixels, f); err != nil {
				return nil, err
			}
		}
	}
	return scenes, nil
}

// place puts a moment on axes that hold both it and the finished rows.
func (v *view) place(s *scene, m moment, x, y int) {
	end := v.replay[len(v.replay)-1].state
	var axes [2]*plot.Axis
	for k, j := range [2]int{x, y} {
		cells := end.AppendColumn(nil, j)
		if end.Schema.IsPoints() {
			cells = m.state.AppendColumn(cells, j)
		}
		axes[k] = v.newAxis(plot.Column(end.Schema, j), j, cells, 1000)
	}
	if s.X = axes[0]; x != y {
		s.Y = axes[1]
	}
	places := func(f *table.Frame) (all [][2]int) {
		for i := 0; f != nil && i < f.Rows; i++ {
			point := [2]int{-1, -1}
			if across, up := axes[0].Place(f.At(i, x)), axes[1].Place(f.At(i, y)); min(across, up) >= 0 && max(across, up) <= 1 {
				point = [2]int{int(1000 * across), int(1000 * up)}
			}
			all = append(all, point)
		}
		return all
	}
	s.Particles, s.Barycentres = places(m.state), places(m.barycentre)
}
