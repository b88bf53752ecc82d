package dashboard

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"net"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/internal/cluster/embedded"
	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/kinds"
	"github.com/ebb-sampler/ebb/pkg/stages"
	"github.com/ebb-sampler/ebb/pkg/table"
)

const markup = `<img src=x onerror="document.title='run'">`

// A point model knows one row, and so denoises everything to it.
type pointModel struct {
	name  string
	codec *codec.Codec
	row   []float32 // nil for a model that fails
}

func (m pointModel) Name() string                                   { return m.name }
func (m pointModel) Fingerprint() string                            { return "1" }
func (m pointModel) Codec() *codec.Codec                            { return m.codec }
func (m pointModel) Open(model.Options) (diffusion.Denoiser, error) { return m, nil }
func (m pointModel) Info() diffusion.Info {
	return diffusion.Info{Dim: m.codec.Dim(), GivenDim: m.codec.GivenDim(), Prefer: diffusion.Preference{Solver: "ddim", Grid: "karras", Steps: 8}}
}

func (m pointModel) Denoise(_ context.Context, dst, _ diffusion.Batch, _ float64) error {
	if m.row == nil {
		return errors.New("out of " + markup)
	}
	for i := range dst.Rows {
		copy(dst.Row(i), m.row)
	}
	return nil
}

var (
	broken = pointModel{markup, codec.Points([]int{2}, nil, nil, 1), nil}
	disc   = func() pointModel {
		m := pointModel{"disc", codec.Points([]int{16, 16}, nil, nil, 1), make([]float32, 256)}
		for i := range m.row {
			m.row[i] = float32(math.Cos(min(math.Pi, math.Hypot(float64(i/16)-7.5, float64(i%16)-7.5)/2.5)))
		}
		return m
	}()
)

// shop returns a table with every kind of column, and markup for a name and a level.
func shop() *table.Frame {
	schema := &table.Schema{Columns: []table.Column{
		{Name: "id", Kind: table.Identifier},
		{Name: markup, Kind: table.Category, Levels: []string{markup, "post", "shop"}},
		{Name: "price", Kind: table.Real, Decimals: 2},
		{Name: "items", Kind: table.Integer},
		{Name: "day", Kind: table.Date, Layout: time.DateOnly, Tick: 86400},
	}}
	columns := make([][]float64, 5)
	for i := range 300 {
		for j, v := range []int{i, i % 3, i * i % 97, 1 + i%7, 86400 * (20000 + i)} {
			columns[j] = append(columns[j], float64(v))
		}
	}
	return table.NewFrame(schema, columns)
}

// A rig is a real cluster with a dashboard.
type rig struct {
	testing.TB
	*client.Client
	url string
}

func newRig(t testing.TB, access Access) *rig {
	server := must.Get(embedded.Start(embedded.Options{StoreDir: t.TempDir()}))
	t.Cleanup(server.Close)
	conn := must.Get(server.Connect())
	t.Cleanup(conn.Close)
	listener := must.Get(net.Listen("tcp", "127.0.0.1:0"))
	r := &rig{t, must.Get(client.New(t.Context(), conn)), "http://" + listener.Addr().String() + access.Path()}
	t.Cleanup(r.Close)

	var group sync.WaitGroup
	t.Cleanup(group.Wait)
	for _, stage := range stages.All(conn, stages.Models{Kinds: kinds.All(), Served: []model.Served{broken, disc}}, stages.Options{}) {
		group.Go(func() { _ = stage.Run(t.Context()) })
	}
	group.Go(func() {
		if err := Serve(t.Context(), listener, broker.Connection{Conn: conn}, access, Address{URL: "nats://127.0.0.1:4333"}); err != nil && t.Context().Err() == nil {
			t.Error(err)
		}
	})
	return r
}

// finish runs a detached job to its end, and returns its id.
func (r *rig) finish(request client.Request) string {
	request.Detached = true
	job := must.Get(r.Submit(r.Context(), request))
	for _, err := range job.Rows(r.Context()) {
		if err != nil && !errors.Is(err, client.ErrFailed) {
			r.Fatal(err)
		}
	}
	return job.ID()
}

// ask sends a request as the page would, after a change to it.
func (r *rig) ask(path string, change func(*http.Request)) (*http.Response, []byte) {
	request := must.Get(http.NewRequest(http.MethodGet, r.url+path, nil))
	request.Header.Set("Ebb-Dashboard", "1")
	if change != nil {
		change(request)
	}
	response := must.Get(http.DefaultClient.Do(request))
	defer response.Body.Close()
	return response, must.Get(io.ReadAll(response.Body))
}

func get[T any](r *rig, path string) (value T) {
	r.Helper()
	response, body := r.ask("api/"+path, nil)
	if err := json.Unmarshal(body, &value); err != nil {
		r.Fatalf("%s: %s: %.200s", path, response.Status, body)
	}
	return value
}
