package dashboard

import (
	"bytes"
	"context"
	"fmt"
	"net/http"

	"github.com/ebb-sampler/ebb/internal/app/picture"
	"github.com/ebb-sampler/ebb/internal/app/plot"
	"github.com/ebb-sampler/ebb/pkg/table"
)

const (
	histogramBins = 48
	histograms    = 12 // at a time

	// A sheet of images holds the lesser of these.
	sheetImages = 64
	sheetValues = 1 << 19
)

// samples are the charts of a window.
type samples struct {
	// Version changes when anything else does. A page that sends it back as
	// "have" is told nothing more until then.
	Version    string        `json:"version"`
	Rows       int           `json:"rows"`
	Density    *plot.Grid    `json:"density"`
	Histograms []*plot.Grid  `json:"histograms"`
	Sheet      []byte        `json:"sheet"` // PNG
	Distances  []measurement `json:"distances"`
	Verdict    *verdict      `json:"verdict"`
}

// samples draws the columns x and y together, and those from first on one by one.
func (v *view) samples(r *http.Request) (any, error) {
	at, err := v.indices(r, "x", "y", "first")
	if err != nil {
		return nil, err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if err := v.window.refresh(r.Context(), v.job); err != nil {
		return nil, err
	}
	s := samples{Rows: v.window.rows}
	var measured uint64
	if v.gauge != nil {
		if err := v.gauge.measure(r.Context(), &v.window); err != nil {
			return nil, err
		}
		if err := v.gauge.judge(r.Context(), &v.window); err != nil {
			return nil, err
		}
		s.Distances, s.Verdict, measured = v.gauge.history, v.gauge.verdict, v.gauge.used
	}
	s.Version = fmt.Sprint(v.window.seen, measured, s.Verdict, at)
	switch {
	case s.Version == r.URL.Query().Get("have"):
		return nil, nil
	case s.Rows == 0:
	case v.images:
		s.Sheet, _, err = sheet(picture.Range{}, v.window.frames...)
	default:
		v.chart(&s, v.columns[at[0]], v.columns[at[1]], v.columns[at[2]:])
	}
	return s, err
}

func (v *view) chart(s *samples, x, y int, others []int) {
	// Axes that followed every batch would tremble.
	if v.window.seen >= 2*v.axesAt {
		v.axes, v.axesAt = map[[2]int]*plot.Axis{}, v.window.seen
	}
	xs, ys := v.window.column(nil, x), v.window.column(nil, y)
	bins := 64
	if s.Rows >= windowRows/4 {
		bins = 128
	}
	if x == y {
		s.Density = plot.NewGrid(v.axis(x, xs, bins), nil)
	} else {
		s.Density = plot.NewGrid(v.axis(x, xs, bins), v.axis(y, ys, bins))
	}
	s.Density.Add(xs, ys)
	for _, j := range others[:min(len(others), histograms)] {
		xs = v.window.column(xs, j)
		h := plot.NewGrid(v.axis(j, xs, histogramBins), nil)
		h.Add(xs, nil)
		s.Histograms = append(s.Histograms, h)
	}
}

func (v *view) axis(j int, cells []float64, bins int) *plot.Axis {
	key := [2]int{j, bins}
	if v.axes[key] == nil {
		v.axes[key] = v.newAxis(plot.Column(v.schema, j), j, cells, bins)
	}
	return v.axes[key]
}

// sheet draws images as one PNG, and returns the values that are black and white in it.
func sheet(pixels picture.Range, frames ...*table.Frame) ([]byte, picture.Range, error) {
	ctx := context.Background() // a few images, into memory
	var file bytes.Buffer
	w, err := picture.NewSheet(&file, frames[0].Schema, -1, pixels)
	if err != nil {
		return nil, pixels, err
	}
	for _, f := range frames {
		if err := w.Write(ctx, f); err != nil {
			return nil, pixels, err
		}
	}
	err = w.Close(ctx)
	return file.Bytes(), w.Range, err
}
