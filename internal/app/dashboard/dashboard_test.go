package dashboard

import (
	"bytes"
	"fmt"
	"image/png"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/internal/app/plot"
	"github.com/ebb-sampler/ebb/internal/columns/labels"
	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/messages"
	"github.com/ebb-sampler/ebb/pkg/model/kinds"
	"github.com/ebb-sampler/ebb/pkg/model/mixture"
	"github.com/ebb-sampler/ebb/pkg/quality"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/table"
)

const firstColumns = "/samples?x=0&y=1&first=0"

func TestAccess(t *testing.T) {
	r := newRig(t, Access{Key: "secret", Hosts: []string{"ebb.test"}})
	host := func(name string) func(*http.Request) { return func(r *http.Request) { r.Host = name } }
	path := func(path string) func(*http.Request) { return func(r *http.Request) { r.URL.Path = path } }
	for name, c := range map[string]struct {
		path   string
		change func(*http.Request)
		want   int
	}{
		"the page":         {"", nil, 200},
		"localhost":        {"", host("localhost:1"), 200},
		"IPv6":             {"", host("[::1]:4280"), 200},
		"a listed name":    {"", host("EBB.test"), 200},
		"another name":     {"api/cluster", host("127.0.0.1.other.test:4280"), 403},
		"no key":           {"", path("/api/cluster"), 403},
		"a wrong key":      {"", path("/secreT/"), 403},
		"another's page":   {"api/cluster", func(r *http.Request) { r.Header.Del("Ebb-Dashboard") }, 403},
		"a preflight":      {"api/cluster", func(r *http.Request) { r.Method = http.MethodOptions }, 405},
		"a change":         {"api/cluster", func(r *http.Request) { r.Method = http.MethodPost }, 405},
		"a wildcard as id": {"api/jobs/*", nil, 400},
		"no such job":      {"api/jobs/" + messages.NewID(), nil, 404},
	} {
		response, body := r.ask(c.path, c.change)
		if response.StatusCode != c.want || !strings.HasPrefix(response.Header.Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s: %s, %v, %.80s", name, response.Status, response.Header, body)
		}
	}
}

func TestPoints(t *testing.T) {
	r := newRig(t, Access{})
	job := "jobs/" + r.finish(client.Request{Model: mixture.Ring8(), Rows: 3000, Batch: 700, Solver: solver.Request{Steps: 100}})
	s := get[samples](r, job+firstColumns)
	counted := s.Density.Missed
	for _, n := range s.Density.Counts {
		counted += n
	}
	if centre := s.Density.Counts[32*64+32]; s.Rows != 3000 || counted != 3000 || centre != 0 || len(s.Histograms) != 2 {
		t.Errorf("%d rows, %d counted, %d in the ring's centre, %d histograms", s.Rows, counted, centre, len(s.Histograms))
	}
	if m := s.Distances[0]; m.W2 > 2.5*m.Floor || m.W2 < m.Floor/2.5 {
		t.Errorf("a good sample measures %+v", m)
	}
	if v := s.Verdict; v.Grade != quality.Good || v.Rows != 3000 {
		t.Errorf("a good sample is judged %+v", v)
	}
	if response, _ := r.ask("api/"+job+"/samples?x=2&y=0&first=0", nil); response.StatusCode != 400 {
		t.Errorf("a third column: %s", response.Status)
	}

	// Barycentres start at the mean, and end on the particles.
	scenes := get[[]scene](r, job+"/trace?x=0&y=1")
	first, last := scenes[0], scenes[len(scenes)-1]
	if len(scenes) > maxMoments+1 || last.Step != 100 || last.Level != 0 || len(last.Particles) != traceRows || !slices.Equal(last.Particles, last.Barycentres) {
		t.Errorf("%d scenes end at step %d and σ %g, with %d particles", len(scenes), last.Step, last.Level, len(last.Particles))
	}
	for _, p := range first.Barycentres {
		if q := first.Barycentres[0]; math.Hypot(float64(p[0]-q[0]), float64(p[1]-q[1])) > 20 {
			t.Fatalf("at σ = %g there are barycentres at %v and %v", first.Level, p, q)
		}
	}

	poor := r.finish(client.Request{Model: mixture.Ring8(), Rows: 400, Solver: solver.Request{Steps: 1, Solver: "ddim", Grid: "karras"}})
	if m := get[samples](r, "jobs/"+poor+firstColumns).Distances[0]; m.W2 < 2*m.Floor {
		t.Errorf("a sample of one step measures %+v", m)
	}
	// With the default solver, one step is as near as the floor in W₂.
	for rows, want := range map[uint64]quality.Grade{400: quality.Bad, 10: quality.Unknown} {
		job := r.finish(client.Request{Model: mixture.Ring8(), Rows: rows, Solver: solver.Request{Steps: 1}})
		if v := get[samples](r, "jobs/"+job+firstColumns).Verdict; v.Grade != want {
			t.Errorf("%d rows of one step are judged %+v", rows, v)
		}
	}
	noisy := r.finish(client.Request{Model: mixture.Ring8(), Rows: 400, Solver: solver.Request{Sigma: 1}})
	if s := get[samples](r, "jobs/"+noisy+firstColumns); s.Distances != nil {
		t.Errorf("rows that stop early are measured against clean ones: %+v", s.Distances)
	}

	if err := r.Remove(t.Context(), poor); err != nil {
		t.Fatal(err)
	}
	if response, _ := r.ask("api/jobs/"+poor+firstColumns, nil); response.StatusCode != 404 {
		t.Errorf("a removed job: %s", response.Status)
	}
}

func TestSpinsAndStateDependentNoise(t *testing.T) {
	r := newRig(t, Access{})
	for level, spec := range map[string]string{"t": "cir.yaml", "σ": "sk.yaml"} {
		m := must.Get(kinds.Open("../../../examples/" + spec))
		job := "jobs/" + r.finish(client.Request{Model: m, Rows: 4, Solver: solver.Request{Steps: 10}})
		d, s := get[description](r, job), get[samples](r, job+"/samples?x=0&y=0&first=0")
		scenes := get[[]scene](r, job+"/trace?x=0&y=0")
		if first := scenes[0]; d.Level != level || s.Rows != 4 || s.Density.Missed != 0 || first.Level <= scenes[10].Level || (first.Barycentres == nil) != (level == "t") {
			t.Errorf("%s: %+v, %+v, first %+v", spec, d, s.Density, first)
		}
	}
}

func TestAttachedJobIsSeenAndLosesNothing(t *testing.T) {
	r := newRig(t, Access{})
	job, rows := must.Get(r.Submit(t.Context(), client.Request{Model: mixture.Ring8(), Rows: 4000, Batch: 100})), 0
	for chunk, err := range job.Rows(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		if rows += chunk.Rows; rows == 3000 && get[samples](r, "jobs/"+job.ID()+firstColumns).Rows == 0 {
			t.Error("the dashboard sees no rows")
		}
	}
	if rows != 4000 {
		t.Errorf("the reader got %d rows", rows)
	}
}

func shopJob(r *rig) string {
	m := must.Get(must.Get(new(ebb.Engine).Train(r.Context(), ebb.FromFrame(shop()), ebb.TrainOptions{Width: 16, Depth: 1, Updates: 20})).Resolve(r.Context()))
	return r.finish(client.Request{Model: m, Name: "shop", Rows: 600, Solver: solver.Request{Steps: 20}})
}

func TestTablesImagesAndFailures(t *testing.T) {
	r := newRig(t, Access{})
	job := "jobs/" + shopJob(r)
	if d := get[description](r, job); !slices.Equal(d.Columns, []string{labels.Clip(markup, plot.NameRoom), "price", "items", "day"}) || d.Pair != [2]int{1, 2} {
		t.Errorf("the table is described as %+v", d)
	}
	s := get[samples](r, job+firstColumns)
	if levels, items := s.Histograms[0].X, s.Histograms[2].X; levels.Ticks[0].Whole != markup || items.Bins != 7 {
		t.Errorf("the axes are %+v and %+v", levels, items)
	}
	if response, _ := r.ask("api/"+job+firstColumns+"&have="+strings.ReplaceAll(s.Version, " ", "+"), nil); response.StatusCode != 204 {
		t.Errorf("with nothing new: %s", response.Status)
	}
	if scenes := get[[]scene](r, job+"/trace?x=0&y=3"); len(scenes) != 6 || !scenes[0].X.Levels {
		t.Errorf("%d scenes, on %+v", len(scenes), scenes[0].X)
	}

	job = "jobs/" + r.finish(client.Request{Model: disc, Rows: 100})
	if size := must.Get(png.DecodeConfig(bytes.NewReader(get[samples](r, job+firstColumns).Sheet))); size.Width != 8*18-2 {
		t.Errorf("the sheet is %d wide", size.Width)
	}
	if scenes := get[[]scene](r, job+"/trace?x=0&y=0"); bytes.Equal(scenes[0].Sheets[0], scenes[0].Sheets[1]) || !bytes.Equal(scenes[0].Sheets[1], scenes[8].Sheets[0]) {
		t.Error("the first state should be noise, and its barycentre the finished image")
	}

	r.finish(client.Request{Model: broken, Rows: 1})
	if c := get[cluster](r, "cluster"); len(c.Jobs) != 3 || !strings.Contains(c.Jobs[0].Cause, "out of "+markup) || len(c.Stages) != 4 {
		t.Errorf("the cluster is %+v", c)
	}
}

func TestRates(t *testing.T) {
	at := func(seconds int, workers ...messages.Worker) reading {
		now := time.Unix(int64(seconds), 0)
		return reading{now, append(workers, messages.Worker{ID: "n", Stage: messages.Noiser, Slots: 1}), []*messages.Job{
			{ID: "a", State: messages.Running, Rows: 1000, Progress: messages.Progress{Rows: 50 * uint64(seconds)}, Updated: now},
			{ID: "b", State: messages.Done},
		}}
	}
	scorer := func(id string, busy float64, rows int64) messages.Worker {
		return messages.Worker{ID: id, Stage: messages.Scorer, Slots: 1, Load: messages.Load{BusySeconds: busy, Rows: rows, Backlog: 2}}
	}
	readings := []reading{
		at(2, scorer("a", 1, 100), scorer("b", 0, 0), scorer("c", 0, 0), scorer("gone", 9, 900)),
		at(6, scorer("a", 5, 500), scorer("b", 4, 200), scorer("c", 4, 200), scorer("new", 70, 7000)),
	}
	c := compare(readings)
	if s := c.Stages[2]; c.Bottleneck != "scorer" || s.Rate != 200 || s.Busy != 0.75 || s.Backlog != 8 {
		t.Errorf("the bottleneck is %s, and the scorers are %+v", c.Bottleneck, s)
	}
	if j := c.Jobs[0]; j.ID != "a" || j.Rate != 50 || j.Left != 14 || j.Waiting != "" {
		t.Errorf("the first job is %+v", j)
	}
	readings[1].workers = readings[1].workers[:4]
	if j := compare(readings).Jobs[0]; j.Rate != 0 || j.Left != 0 || j.Waiting != messages.NoNoiser {
		t.Errorf("without a noiser, the first job is %+v", j)
	}
}

func TestWindowKeepsTheLastRows(t *testing.T) {
	w, schema := window{size: 4}, table.PointSchema(table.Float64, []int{1}, nil)
	for _, rows := range [][]float64{{1}, {2, 3}, {4, 5, 6}} {
		w.add(table.NewPoints(schema, rows))
	}
	if got := fmt.Sprint(w.column(nil, 0), w.points(0, 2), w.points(2, 2), w.seen); got != "[3 4 5 6] [3 4] [5 6] 6" {
		t.Error(got)
	}
}
