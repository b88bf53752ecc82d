//go:build full && unix

package test

import (
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/ebb-sampler/ebb/internal/browsertest"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/model/mixture"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

var runningPage = flag.String("dashboard", "", "address of a dashboard of yours that is running already")

// watch starts ebb dashboard on a cluster, and opens its page.
func (c *cluster) watch() (b *browsertest.Browser, url string) {
	address := freeAddress()
	start(c, nil, c.ebb("dashboard", "--listen", address)...).await(c, address)
	return browsertest.Open(c, "http://"+address), "http://" + address
}

// detach starts a job, and returns its id.
func (c *cluster) detach(line string) string {
	return strings.TrimSpace(string(output(c, c.ebb(strings.Fields("sample --detach "+line)...)...)))
}

// trickle starts a slow job that outlasts any test, and returns its reader and its id.
func (c *cluster) trickle() (*process, string) {
	p := start(c, io.Discard, c.ebb(strings.Fields("sample ring8 -n 1e8 --steps 8 --batch 500 --rate 2000")...)...)
	return p, p.await(c, `job (\w+)`)
}

// obey runs the command that an idle page offers, and sees its job arrive.
func obey(t testing.TB, b *browsertest.Browser, flags ...string) (id string) {
	b.Await(`$("#command").textContent`)
	id = strings.TrimSpace(string(output(t, append(strings.Fields(b.Text(`$("#command").textContent`)), flags...)...)))
	b.Click(`a[href="#` + id + `"]`)
	b.Await(`says("#facts", %q) && inked("#density") && says('a[aria-current=true]', %[1]q) && says('a[aria-current=true]', " s ago")`, id)
	return id
}

func TestPageOfARunningCluster(t *testing.T) {
	if *runningPage == "" {
		t.Skip("this needs -dashboard")
	}
	b := browsertest.Open(t, *runningPage)
	id := obey(t, b, "-n", "1e5")
	b.Await(`inked("#particles") && says("#verdict", "Judged on") && !document.body.className`)
	b.Look("running")
	output(t, "ebb", "rm", id, "--nats", b.Text(`$("#address").textContent`))
	b.Await(`says("#gone", %q)`, id)
}

func TestPageLinksLeadToTheirJobOrSayThatItIsGone(t *testing.T) {
	t.Parallel()
	c := serve(t, t.TempDir(), freeAddress())
	b, url := c.watch()
	b.Await(`says("#welcome", "watches a cluster") && says("#address", %q) && says("#status", "Ready for work")`, c.url)
	b.Look("idle")
	first := obey(t, b, "-n", "1000")

	b.Run(`$("#jobs a").focus()`)
	second := c.detach("ring8")
	b.Await(`$("#jobs a").hash == "#%s" && document.activeElement.hash == "#%s" && says("#facts", %[2]q)`, second, first)

	jobs := must(client.New(t.Context(), c.connect()))
	defer jobs.Close()
	for range 101 {
		must(jobs.Submit(t.Context(), client.Request{Model: mixture.Ring8(), Solver: solver.Request{Sigmas: []float64{1, 0}}, Rows: 1, Detached: true}))
	}
	b.Visit(url + "/#" + second)
	b.Await(`says("#facts", %q) && says("#shown", "1,000 rows") && says("#older", "3 older jobs")`, second)
	b.Look("old")
	b.Run(`$("#older").focus()`)
	b.Press("\r")
	b.Await(`$('a[href="#%s"]') && document.activeElement.matches("#jobs a")`, first)

	output(t, c.ebb("rm", second)...)
	b.Await(`says("#gone", %q) && !$("#job").checkVisibility()`, second)
	b.Look("gone")
	expiring := c.detach("ring8 --keep 1s")
	b.Visit(url + "/#" + expiring)
	b.Await(`says("#gone", %q) && !$("#job").checkVisibility()`, expiring)
}

func TestPageOutlastsItsServer(t *testing.T) {
	t.Parallel()
	for name, token := range map[string]string{"open": "", "token": "secret"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			page, address, store, cache := freeAddress(), freeAddress(), t.TempDir(), t.TempDir()
			var stdout syncBuffer
			launch := func() *process {
				p := start(t, &stdout, "EBB_NATS_TOKEN="+token, "XDG_CACHE_HOME="+cache, "HOME="+cache,
					"ebb", "serve", "--slots=1", "--store", store, "--listen", address, "--dashboard-listen", page)
				p.await(t, "(?s)(?:msg=ready.*){4}")
				return p
			}
			server, url := launch(), "http://"+page
			c := &cluster{TB: t, url: "nats://" + address}
			if token != "" {
				url, c.url = strings.Fields(stdout.String())[4], "nats://"+token+"@"+address
			}
			b := browsertest.Open(t, url)
			b.Await(`says("#command", %q) && $("#credentials").hidden == %v && !says("body", "secret")`, address, token == "")

			// Back and a reload lead to the same job and columns.
			kept := c.detach("ring8")
			b.Click(`a[href="#` + kept + `"]`)
			b.Await(`inked("#density")`)
			b.Run(`set("#x", 1, "change"); set("#y", 0, "change")`)
			_, running := c.trickle()
			b.Click(`a[href="#` + running + `"]`)
			b.Await(`says("#facts", %q) && says("#jobs", " left")`, running)

			thaw := freeze(server)
			b.Await(`says("#status", "does not answer") && !says("body", " left") && !says("body", "rows/s")`)
			b.Look("frozen-" + name)
			thaw()
			b.Await(`!says("#status", "does not answer") && says("#jobs", " left")`)

			same := fmt.Sprintf(`says("#facts", %q) && $("#x").value == 1 && $("#y").value == 0 && inked("#density") && inked("#particles") && $("#trouble").hidden`, kept)
			b.Run(`history.back()`)
			b.Await("%s", same)
			b.Reload()
			b.Await("%s", same)

			server.signal(syscall.SIGTERM)
			server.wait(t)
			b.Await(`says("#status", "Trying again") && !says("body", "ontext canceled")`)
			launch()
			b.Await(`!says("#status", "Trying again") && %s`, same)
			b.Reload()
			b.Await("%s", same)
		})
	}
}

func TestPageSaysWhyAJobIsHeldUp(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 1, "", "")
	c.add(stageNames...)
	b, url := c.watch()
	reader, id := c.trickle()
	b.Await(`says("#facts", %q) && inked("#density")`, id)

	c.workers["scorer"][0].signal(syscall.SIGTERM)
	b.Await(`says("#status", "No scorer is running") && says("#status", "is waiting") && says("#trouble", "scorer") && !says("#jobs", " left")`)
	b.Look("no-scorer")
	c.add("scorer")
	b.Await(`$("#trouble").hidden && !document.body.className`)

	reader.kill()
	b.Visit(url + "/#" + id)
	b.Await(`["#status", "#trouble"].every((part) => says(part, "is paused: nobody is reading its rows"))`)
	b.Look("paused")
}

func TestPageSaysThatTheStoreIsFull(t *testing.T) {
	t.Parallel()
	c := serve(t, t.TempDir(), freeAddress(), "--max-store=8")
	b, url := c.watch()
	c.detach("ring8 -n 250000 --steps 2")
	queued := c.detach("ring8 -n 250000 --steps 2")
	b.Visit(url + "/#" + queued)
	b.Await(`["#status", "#trouble"].every((part) => says(part, "is queued: ") && says(part, "store"))`)
	b.Look("full")
}

func TestPageSaysThatTheDiskIsFull(t *testing.T) {
	t.Parallel()
	store := tmpfs(t, 50)
	c := serve(t, store, freeAddress())
	b, _ := c.watch()
	b.Await(`says("#status", "Ready for work")`)
	free := fillDisk(store)
	c.client("sample ring8 --detach")
	b.Await(`says("#status", "NATS store is full")`)
	b.Look("full-disk")
	free()
	b.Await(`says("#jobs", "done") && says("#status", "Ready for work")`)
}

func TestPageOfAnONNXModel(t *testing.T) {
	t.Parallel()
	if os.Getenv("EBB_ONNXRUNTIME") == "" || os.Getenv("EBB_SHARED") == "" {
		t.Skip("this needs EBB_ONNXRUNTIME and EBB_SHARED")
	}
	models := filepath.Join(os.Getenv("EBB_SHARED"), "models")
	spec := writeFile(t, "mnist.yaml", fmt.Appendf(nil, "kind: onnx\nfile: %q\nscheduler: %q\n", models+"/mnist-ddpm.onnx", models+"/scheduler_config.json"))
	c := serve(t, t.TempDir(), freeAddress())
	b, _ := c.watch()
	c.detach(spec + " -n 4 --steps 6 --seed 1")
	b.Await(`says("#shown", "4 images") && $("#sheet").naturalWidth > 56`)
	if got := b.Text(`$("#trouble").textContent`); got != "" {
		t.Errorf("a job with all its rows says %q", got)
	}
	b.Click("#replay")
	b.Await(`$("#noisy").naturalWidth > 0 && $("#noisy").src != $("#clean").src && says("#level", "/6")`)
	b.Look("onnx")
}
