package dashboard

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync"

	"github.com/ebb-sampler/ebb/internal/app/picture"
	"github.com/ebb-sampler/ebb/internal/app/plot"
	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/internal/columns/labels"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/messages"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// maxColumns is the number of a job's columns that a page offers.
const maxColumns = 1000

// A view is what the dashboard holds of one job.
type view struct {
	broker  *broker.Broker
	job     *client.Job
	schema  *table.Schema
	order   messages.Order
	plan    *solver.Plan
	columns []int    // that can be drawn
	names   []string // of those, short but distinct
	images  bool

	mu     sync.Mutex
	window window
	axes   map[[2]int]*plot.Axis // by column and bins
	axesAt uint64                // rows seen when they were chosen
	gauge  *gauge                // nil unless the job's law is known exactly

	replay []moment // guarded by dashboard.tracing
}

func newView(ctx context.Context, c *client.Client, b *broker.Broker, id string) (*view, error) {
	job, err := c.Job(ctx, id)
	if err != nil {
		return nil, err
	}
	record := job.Record()
	if !record.Planned() {
		return nil, errors.New("the job has no plan yet")
	}
	v := &view{broker: b, job: job, schema: job.Schema(), images: picture.CanDraw(job.Schema())}
	var plan messages.Plan
	if err := errors.Join(b.DecodeBlob(ctx, record.Order, &v.order), b.DecodeBlob(ctx, record.Plan, &plan)); err != nil {
		return nil, err
	}
	v.plan, v.columns = &plan.Steps, plot.Columns(v.schema, maxColumns)
	if len(v.columns) == 0 {
		return nil, errors.New("the job's columns are all identifiers, so there is nothing to draw")
	}
	for _, j := range v.columns {
		v.names = append(v.names, v.schema.Name(j))
	}
	v.names = labels.Abbreviate(v.names, plot.NameRoom)
	v.window.size = min(max(windowBytes/v.schema.RowBytes(), 1), windowRows)
	if v.images {
		v.window.size = min(max(sheetValues/v.schema.Width(), 1), sheetImages)
		return v, nil
	}
	v.gauge, err = v.newGauge(ctx)
	return v, err
}

// A description is what does not change about a job.
type description struct {
	Seed    uint64   `json:"seed,string"`
	Solver  string   `json:"solver"`
	Steps   int      `json:"steps"`
	Level   string   `json:"level"` // the symbol of a scene's level
	Images  bool     `json:"images"`
	Columns []string `json:"columns"`
	Pair    [2]int   `json:"pair"` // indices into Columns
	// TraceRows is the number of rows that a trace follows, or 0 if there is no path to show.
	TraceRows int `json:"traceRows"`
	// TraceCheap says that a page may ask for the trace unbidden.
	TraceCheap bool `json:"traceCheap"`
}

func (v *view) describe(*http.Request) (any, error) {
	d := description{Seed: v.job.Record().Seed, Solver: v.plan.Solver, Steps: v.plan.Steps(), Level: "σ", Images: v.images, Columns: v.names}
	switch v.plan.Answer() {
	case solver.AnswerDraw:
		d.Level = "hidden"
	case solver.AnswerScore:
		d.Level = "t"
	}
	d.TraceRows, d.TraceCheap = v.traceSize()
	for i, j := range plot.Pair(v.schema, v.columns) {
		d.Pair[i] = slices.Index(v.columns, j)
	}
	return d, nil
}

// newAxis returns an axis for column j, under its short name.
func (v *view) newAxis(c *table.Column, j int, cells []float64, bins int) *plot.Axis {
	a := plot.NewAxis(c, cells, bins)
	a.Name = v.names[slices.Index(v.columns, j)]
	return a
}

// indices reads parameters of a request that are indices into v.columns.
func (v *view) indices(r *http.Request, names ...string) ([]int, error) {
	var indices []int
	for _, name := range names {
		i, err := strconv.Atoi(r.URL.Query().Get(name))
		if err != nil || i < 0 || i >= len(v.columns) {
			return nil, fmt.Errorf("%w: %s must be from 0 to %d", errBadRequest, name, len(v.columns)-1)
		}
		indices = append(indices, i)
	}
	return indices, nil
}
