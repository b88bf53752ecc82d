//go:build full

package dashboard

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ebb-sampler/ebb/internal/app/plot"
	"github.com/ebb-sampler/ebb/internal/browsertest"
	"github.com/ebb-sampler/ebb/internal/columns/labels"
	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/model/mixture"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

// longJob starts an attached job that outlasts any test, and counts what its reader gets.
func (r *rig) longJob() (id string, read *atomic.Int64) {
	job := must.Get(r.Submit(r.Context(), client.Request{Model: mixture.Ring8(), Name: "ring8", Solver: solver.Request{Steps: 48}, Rows: 1e10, Seed: 1}))
	read = new(atomic.Int64)
	go func() {
		for chunk, err := range job.Rows(r.Context()) {
			if err == nil {
				read.Add(int64(chunk.Rows))
			}
		}
	}()
	return job.ID(), read
}

func TestFullBrowser(t *testing.T) {
	r := newRig(t, Access{Key: "key"})
	b := browsertest.Open(t, r.url)
	b.Await(`says("#welcome", "No jobs yet") && says("#pipeline", "1 worker")`)
	choose := func(id string) {
		b.Click(`a[href="#` + id + `"]`)
		b.Await(`says("#facts", %q)`, id)
	}

	choose(r.finish(client.Request{Model: disc, Rows: 100}))
	b.Await(`$("#sheet").naturalWidth == 142 && says("#replay", "Trace 4 rows")`)
	b.Click("#replay")
	b.Await(`$("#noisy").naturalWidth > 0 && $("#noisy").src != $("#clean").src`)
	b.Look("images")

	choose(r.finish(client.Request{Model: broken, Rows: 1}))
	b.Await(`says("#trouble", %q) && says("#model", %[1]q)`, markup)

	choose(shopJob(r))
	b.Await(`says("#shown", "600 rows") && inked("#density") && inked("#particles") && $("#histograms").children.length == 4`)
	b.Run(`window.before = $("#density").toDataURL(); set("#y", 0, "change")`)
	b.Await(`$("#density").toDataURL() != before && $("#y").selectedOptions[0].text == %q`, labels.Clip(markup, plot.NameRoom))
	b.Look("table")

	id, _ := r.longJob()
	choose(id)
	b.Await(`inked("#density") && inked("#particles") && $("#w2").textContent > 0 && $("#floor").textContent > 0 && says("#verdict", "Judged on") && says("#jobs", " left")`)
	b.Run(`window.before = $("#density").toDataURL()`)
	b.Await(`$("#density").toDataURL() != before`)
	b.Run(`set("#step", 0, "input")`)
	b.Await(`says("#level", "step 0/")`)
	b.Click("#play")
	b.Await(`says("#level", "step 48/48 · σ 0") && says("#play", "Play")`)
	b.Run(`set("#step", 24, "input")`)
	b.Look("points")

	if got := b.Text(`[document.title, document.querySelectorAll("img[src=x]").length]`); got != "Ebb at nats://127.0.0.1:4333,0" {
		t.Errorf("the title, and the elements made of users' text, are %s", got)
	}
}

// BenchmarkCost reports how much slower a large job runs while a page watches it,
// with the browser on the same machine. It hides and shows the page by turns.
func BenchmarkCost(t *testing.B) {
	const rounds, turn = 8, 2500 * time.Millisecond
	r := newRig(t, Access{})
	b := browsertest.Open(t, r.url)
	_, read := r.longJob()
	b.Await(`inked("#particles") && $("#w2").textContent > 0`)
	b.Run(`Object.defineProperty(document, "hidden", {get: () => window.away})`)
	rate := func(away bool) float64 {
		b.Run(fmt.Sprint("window.away = ", away))
		time.Sleep(turn / 8)
		start, before := time.Now(), read.Load()
		time.Sleep(turn)
		return float64(read.Load()-before) / time.Since(start).Seconds()
	}
	var alone, watched float64
	var costs []float64
	for range rounds {
		without, with := rate(true), rate(false)
		alone, watched, costs = alone+without, watched+with, append(costs, 100*(1-with/without))
	}
	t.ReportMetric(0, "ns/op")
	t.ReportMetric(alone/rounds, "rows/s")
	t.ReportMetric(100*(1-watched/alone), "%slower")
	slices.Sort(costs)
	t.Logf("by round, in per cent: %.1f", costs)
}
