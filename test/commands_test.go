//go:build full && unix

package test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ebb-sampler/ebb/pkg/model/network"
)

// orders trains a small model of the example table.
func orders(t testing.TB) string {
	path := filepath.Join(t.TempDir(), "orders.safetensors")
	output(t, "ebb", "train", "../examples/orders.csv", "-o", path, "--width=32", "--depth=2", "--updates=50")
	return path
}

func TestOneProcessAndFourGiveTheSameBytes(t *testing.T) {
	c := newCluster(t, 1, "", "")
	c.add("noiser", "integrator", "scorer", "collector")
	jobs := map[string][]byte{"sample ring8": nil, "sample " + orders(t) + " --given=product=mug": nil}
	for job := range jobs {
		run := func(prefix []string, more ...string) []byte {
			return output(t, slices.Concat(prefix, strings.Fields(job), []string{"--seed=9", "--steps=6", "--rows=5000"}, more)...)
		}
		want := run([]string{"ebb"})
		same := func(what string, got []byte) {
			if !bytes.Equal(got, want) {
				t.Errorf("%s: other bytes %s", job, what)
			}
		}
		same("on the Go kernels", run([]string{"EBB_KERNEL=go", "ebb"}))
		same("in batches of 37", run([]string{"ebb"}, "--batch=37"))
		same("on a cluster", run(c.ebb()))
		c.add("scorer")
		start(t, nil, "EBB_KERNEL=go", "EBB_NATS="+c.url, "scorer").await(t, "msg=ready")
		same("with unlike scorers", run(c.ebb(), "--batch=333"))
		if !bytes.HasPrefix(want, run(c.ebb(), "--rows=1000")) {
			t.Errorf("%s: 1000 rows are no prefix of 5000", job)
		}
	}
}

func TestAnEarlyEndLeavesNothingBehind(t *testing.T) {
	for _, end := range []struct {
		how    string
		status int
		args   []string
	}{
		{"closed pipe", 0, nil},
		{"interrupt with a full pipe", 130, nil},
		{"interrupt", 130, []string{"-o"}},
	} {
		dir := t.TempDir()
		words := append([]string{"TMPDIR=" + dir, "ebb", "sample", "ring8", "--rows=1e10"}, end.args...)
		if end.args != nil {
			words = append(words, filepath.Join(dir, "rows.npy"))
		}
		rows, stdout, err := os.Pipe()
		check(err)
		p := start(t, stdout, words...)
		p.await(t, "seed")
		if end.args == nil {
			must(io.ReadFull(rows, make([]byte, 100)))
		}
		if end.status == 0 {
			rows.Close()
		} else {
			p.signal(syscall.SIGINT)
		}
		if status, left := p.wait(t), must(os.ReadDir(dir)); status != end.status || len(left) > 0 || strings.Contains(p.log.String(), "ebb:") {
			t.Errorf("%s: status %d, left %v, said %q", end.how, status, left, p.log.String())
		}
		rows.Close()
		stdout.Close()
	}
}

func TestFetchTakesOverFromADeadClient(t *testing.T) {
	c := newCluster(t, 1, "", "")
	c.add(stageNames...)
	job := strings.Fields("sample ring8 -n 200000 --steps 8 --batch 2000 --seed 1")
	rows, stdout, err := os.Pipe()
	check(err)
	defer rows.Close()
	first := start(t, stdout, c.ebb(job...)...)
	stdout.Close()
	must(io.ReadFull(rows, make([]byte, 2e6)))
	first.kill()
	id := first.await(t, `job (\w+)`)
	eventually(t, "the job pauses", func() bool { return bytes.Contains(output(t, c.ebb("jobs")...), []byte(id+"  paused")) })
	if !bytes.Equal(output(t, c.ebb("fetch", id)...), output(t, append([]string{"ebb"}, job...)...)) {
		t.Error("fetch gave other rows")
	}
}

func TestStagesStartInAnyOrderAndStopInGoodOrder(t *testing.T) {
	c := newCluster(t, 1, "", "")
	c.nodes[0].kill()
	var all []*process
	for _, stage := range stageNames {
		p := c.launch(stage)
		alive, _ := p.get(t, "/healthz")
		if ready, _ := p.get(t, "/readyz"); alive != 200 || ready != 503 {
			t.Errorf("the %s without NATS: liveness %d, readiness %d", stage, alive, ready)
		}
		all = append(all, p)
	}
	c.startNode(c.nodes[0])
	var rows arrivals
	job := strings.Fields("sample ring8 -n 600000 --steps 8 --batch 5000 --seed 1 --format npy")
	client := start(t, &rows, c.ebb(job...)...)
	eventually(t, "rows come", func() bool { return rows.size() > 0 })

	for i, p := range all {
		output(t, "noiser", "--probe", "--http", p.await(t, `http=(\S+)`))
		_, metrics := p.get(t, "/metrics")
		if idle := fmt.Sprintf("ebb_rows_total{stage=%q} 0\n", stageNames[i]); strings.Contains(metrics, idle) || !strings.Contains(metrics, "ebb_rows_total{") {
			t.Errorf("the %s counts no rows", stageNames[i])
		}
		if p.signal(syscall.SIGTERM); p.wait(t) != 0 {
			t.Errorf("the %s did not stop well", stageNames[i])
		}
		c.add(stageNames[i])
	}
	if client.wait(t) != 0 || !bytes.Equal(rows.data, output(t, append([]string{"ebb"}, job...)...)) {
		t.Error("a rolling restart changed the rows")
	}
}

func TestRowsStreamAsJSONWithoutEnd(t *testing.T) {
	c := newCluster(t, 1, "", "")
	c.add(stageNames...)
	conn, model := c.connect(), orders(t)
	subscription := must(conn.SubscribeSync("shop.orders"))
	check(conn.Flush())
	source := start(t, nil, c.ebb("sample", model, "--seed=3", "--batch=100", "--stream=shop.orders", "--rate=2000")...)
	for want := range bytes.Lines(output(t, "ebb", "sample", model, "--seed=3", "--rows=1500", "--format=jsonl")) {
		if got := must(subscription.NextMsg(time.Minute)).Data; !bytes.Equal(got, bytes.TrimSpace(want)) {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
	if source.signal(syscall.SIGINT); source.wait(t) != 130 || !bytes.Contains(output(t, c.ebb("jobs")...), []byte("cancelled")) {
		t.Error("an interrupt did not cancel the job")
	}
}

// The example is written from docs/protocol.md, on the official JavaScript client.
func TestAJavaScriptSubscriberReadsTheSameRows(t *testing.T) {
	c := newCluster(t, 1, "", "")
	c.add(stageNames...)
	decode := func(lines []byte) (rows []any) {
		for decoder := json.NewDecoder(bytes.NewReader(lines)); decoder.More(); {
			rows = append(rows, nil)
			check(decoder.Decode(&rows[len(rows)-1]))
		}
		return rows
	}
	subscribe := func(model string) (id string, rows []any) {
		id = strings.TrimSpace(string(output(t, c.ebb("sample", model, "--rows=1000", "--batch=300", "--detach")...)))
		node := exec.Command("node", "../examples/subscriber/subscribe.mjs", c.url, id)
		node.Stderr = os.Stderr
		return id, decode(must(node.Output()))
	}

	id, got := subscribe(orders(t))
	want := decode(output(t, c.ebb("watch", id, "--format=jsonl")...))
	for _, row := range want { // on the wire a date is seconds
		cells := row.(map[string]any)
		for _, name := range []string{"ordered", "delivered"} {
			cells[name] = float64(must(time.Parse(time.DateOnly, cells[name].(string))).Unix())
		}
	}
	if len(got) != 1000 || !reflect.DeepEqual(got, want) {
		t.Errorf("got %d rows from %v, want %d from %v", len(got), got[0], len(want), want[0])
	}

	id, got = subscribe("ring8")
	i := 0
	for line := range strings.Lines(string(output(t, c.ebb("fetch", id)...))) {
		var x, y float32
		must(fmt.Sscanf(line, "%g,%g", &x, &y))
		if !reflect.DeepEqual(got[i], []any{float64(x), float64(y)}) {
			t.Fatalf("point %d is %v, want %s", i, got[i], line)
		}
		i++
	}
}

func TestAModelOf100MBPassesThroughAStockServer(t *testing.T) {
	c := newCluster(t, 1, "", "")
	c.add(stageNames...)
	model := untrained(t, 16, 2900, 4)
	if size := must(os.Stat(model)).Size(); size < 100e6 {
		t.Fatalf("the model has only %d bytes", size)
	}
	job := strings.Fields("sample " + model + " -n 12 --steps 3 --grid karras --seed 1")
	if !bytes.Equal(output(t, c.ebb(job...)...), output(t, append([]string{"ebb"}, job...)...)) {
		t.Error("the cluster gave other rows")
	}
}

// untrained writes a network with random weights.
func untrained(t testing.TB, dim, width, depth int) string {
	return writeFile(t, "network.safetensors", must(must(network.Untrained(dim, width, depth, 1)).File().MarshalBinary()))
}
