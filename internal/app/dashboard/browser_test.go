//go:build full

package dashboard

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/model/mixture"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

var shots = flag.String("screenshots", "", "folder to save screenshots in")

// A browser is headless Chromium, on a rig's page.
type browser struct {
	*rig
	ctx context.Context
}

func (r *rig) browse() browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stopBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	r.Cleanup(stopBrowser)
	ctx, stopTab := chromedp.NewContext(ctx)
	r.Cleanup(stopTab)
	b := browser{r, ctx}
	b.do(chromedp.EmulateViewport(1280, 900), chromedp.Navigate(r.url))
	b.run(`window.faults = [];
		for (const kind of ["error", "unhandledrejection", "securitypolicyviolation"]) addEventListener(kind, (e) => faults.push(kind + (e.message ?? e.reason ?? e.violatedDirective)));
		window.$ = (selector) => document.querySelector(selector);
		window.says = (selector, text) => $(selector)?.checkVisibility() && $(selector).textContent.includes(text);
		window.inked = (selector) => { const c = $(selector);
			return c?.checkVisibility() && c.getContext("2d").getImageData(0, 0, c.width, c.height).data.filter((v, i) => i % 4 == 3 && v).length > 500 };
		window.set = (selector, value, event) => { $(selector).value = value; $(selector).dispatchEvent(new Event(event)) }`)
	return b
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

func (b browser) text(expression string) string {
	return must(chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")")))
}

func (b browser) run(script string) { b.text("(() => {" + script + "})()") }

func (b browser) await(condition string) {
	b.Helper()
	for start := time.Now(); b.text("Boolean("+condition+")") != "true"; time.Sleep(250 * time.Millisecond) {
		if time.Since(start) > 45*time.Second {
			b.Fatalf("never true: %s\nfaults: %s\n%s", condition, b.text("faults"), b.text("document.body.innerText"))
		}
	}
}

// look checks that the page fits a wide and a narrow screen.
func (b browser) look(name string) {
	b.Helper()
	for _, width := range []int64{380, 1280} {
		b.do(chromedp.EmulateViewport(width, 900))
		b.await(fmt.Sprintf("innerWidth == %d && document.documentElement.scrollWidth <= innerWidth", width))
		if *shots != "" {
			image := must(chromedp.Run(b.ctx, chromedp.FullScreenshot(100)))
			if err := os.WriteFile(filepath.Join(*shots, fmt.Sprintf("%s-%d.png", name, width)), image, 0o644); err != nil {
				b.Fatal(err)
			}
		}
	}
}

// longJob starts an attached job that outlasts any test, and counts what its reader gets.
func (r *rig) longJob() (id string, read *atomic.Int64) {
	job := must(r.Submit(r.Context(), client.Request{Model: mixture.Ring8(), Name: "ring8", Solver: solver.Request{Steps: 48}, Rows: 1e10, Seed: 1}))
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
	b := newRig(t, Access{Key: "key"}).browse()
	b.await(`says("#welcome", "No jobs yet") && says("#pipeline", "1 worker")`)
	choose := func(id string) {
		b.await(fmt.Sprintf(`$('a[href="#%s"]')`, id))
		b.do(chromedp.Click(chromedp.CSS(`a[href="#` + id + `"]`)))
		b.await(fmt.Sprintf(`says("#facts", %q)`, id))
	}

	choose(b.finish(client.Request{Model: disc, Rows: 100}))
	b.await(`$("#sheet").naturalWidth == 142 && says("#replay", "Trace 4 rows")`)
	b.do(chromedp.Click(chromedp.CSS("#replay")))
	b.await(`$("#noisy").naturalWidth > 0 && $("#noisy").src != $("#clean").src`)
	b.look("images")

	choose(b.finish(client.Request{Model: broken, Rows: 1}))
	b.await(fmt.Sprintf(`says("#trouble", %q) && says("#model", %[1]q)`, markup))

	choose(shopJob(b.rig))
	b.await(`says("#shown", "600 rows") && inked("#density") && inked("#particles") && $("#histograms").children.length == 4`)
	b.run(`window.before = $("#density").toDataURL(); set("#y", 0, "change")`)
	b.await(fmt.Sprintf(`$("#density").toDataURL() != before && $("#y").selectedOptions[0].text == %q`, markup))
	b.look("table")

	id, _ := b.longJob()
	choose(id)
	b.await(`inked("#density") && inked("#particles") && $("#w2").textContent > 0 && $("#floor").textContent > 0 && says("#verdict", "Judged on") && says("#jobs", " left")`)
	b.run(`window.before = $("#density").toDataURL()`)
	b.await(`$("#density").toDataURL() != before`)
	b.run(`set("#step", 0, "input")`)
	b.await(`says("#level", "step 0/")`)
	b.do(chromedp.Click(chromedp.CSS("#play")))
	b.await(`says("#level", "step 48/48 · σ 0") && says("#play", "Play")`)
	b.run(`set("#step", 24, "input")`)
	b.look("points")

	if got := b.text(`[document.title, document.querySelectorAll("img[src=x]").length, ...faults]`); got != "Ebb,0" {
		t.Errorf("the title, the elements made of users' text, and the faults are %s", got)
	}
}

// BenchmarkCost reports how much slower a large job runs while a page watches it,
// with the browser on the same machine. It hides and shows the page by turns.
func BenchmarkCost(t *testing.B) {
	const rounds, turn = 8, 2500 * time.Millisecond
	b := newRig(t, Access{}).browse()
	_, read := b.longJob()
	b.await(`inked("#particles") && $("#w2").textContent > 0`)
	b.run(`Object.defineProperty(document, "hidden", {get: () => window.away})`)
	rate := func(away bool) float64 {
		b.run(fmt.Sprint("window.away = ", away))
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
