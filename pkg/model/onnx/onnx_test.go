package onnx

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
)

// open reads a spec in the folder of the graphs, which testdata/graphs.py wrote.
func open(keys string) (model.Model, error) {
	if !strings.Contains(keys, "scheduler") {
		keys += ", scheduler: {prediction_type: sample}"
	}
	return fromSpec(model.Spec{Text: []byte("{kind: onnx, " + keys + "}"), Dir: "testdata"})
}

func wantError(t *testing.T, what string, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) || strings.Contains(err.Error(), "\n") {
		t.Errorf("%s: got %v, want one line with %q", what, err, text)
	}
}

var signatures = []struct {
	spec            string
	whole, labelled bool
}{
	{"file: plain.onnx", false, false},
	{"file: apart.onnx", false, false},
	{"file: scalar.onnx", true, false},
	{"file: single.onnx, shape: [2, 3]", false, false},
	{"file: classes.onnx, classes: 3", false, true},
	{"file: fixed.onnx, classes: 3, names: {time: b}", true, true},
}

func TestTheFileGivesTheSignature(t *testing.T) {
	for _, c := range signatures {
		m := must.Get(open(c.spec))
		if info := m.Info(); !slices.Equal(m.Codec().Schema().Shape, []int{2, 3}) || info.Discrete != c.whole || (info.GivenDim == 1) != c.labelled {
			t.Errorf("%s: shape %v, discrete %v, %d given", c.spec, m.Codec().Schema().Shape, info.Discrete, info.GivenDim)
		}
	}
}

func TestFullEverySignatureIsCalledRightly(t *testing.T) {
	if err := available(); err != nil {
		t.Skip(err)
	}
	for _, rows := range []int{7, 7007} { // in one piece, and in many
		callEverySignature(t, rows)
	}
}

func callEverySignature(t *testing.T, rows int) {
	for _, c := range signatures {
		m := must.Get(fromFile(must.Get(open(c.spec)).(model.Stored).File()))
		d := must.Get(m.Open(model.Options{}))
		levels := m.Info().Schedule
		sigma, time := levels[300]*math.Pow(levels[301]/levels[300], 0.75), 300.75
		asked := sigma
		if c.whole {
			sigma, time = levels[301], 301
		}
		x, dst := diffusion.NewBatch(rows, 6), diffusion.NewBatch(rows, 6)
		for i := range x.Data {
			x.Data[i] = float32(i%43) / 8
		}
		if c.labelled {
			x.Given = slices.Repeat([]float32{1, 2, 3, 3, 2, 1, 2}, rows/7)
		}
		if err := d.Denoise(t.Context(), dst, x, asked); err != nil {
			t.Fatalf("%s: %v", c.spec, err)
		}
		for i, got := range dst.Data {
			want := float64(x.Data[i])/math.Hypot(1, sigma)*float64(i%3+1) + time/1000
			if c.labelled {
				want += 10 * float64(x.Given[i/6]-1)
			}
			if math.Abs(float64(got)-want) > 1e-5 {
				t.Fatalf("%s: value %d is %g, want %g", c.spec, i, got, want)
			}
		}
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		if !errors.Is(d.Denoise(ended, dst, x, sigma), context.Canceled) {
			t.Errorf("%s: a call outlives its context", c.spec)
		}
		if err := d.(io.Closer).Close(); err != nil {
			t.Error(err)
		}
	}
}

func TestBadSpecsNameTheCause(t *testing.T) {
	for spec, text := range map[string]string{
		"batch: 1":                                       `no "file"`,
		"file: absent.onnx":                              "absent.onnx",
		"file: graphs.py":                                "not an ONNX model",
		"file: plain.onnx, scheduler: null":              `no "scheduler"`,
		"file: plain.onnx, scheduler: graphs.py":         "not a diffusers scheduler",
		"file: plain.onnx, scheduler: {betas: 1}":        `unknown key "betas"`,
		"file: plain.onnx, shape: [3, 2]":                "does not fit",
		"file: plain.onnx, classes: 2":                   "takes none",
		"file: plain.onnx, names: {output: noise}":       `choose from ["out"]`,
		"file: single.onnx":                              "give its shape",
		"file: classes.onnx":                             "classes: 10",
		"file: fixed.onnx, classes: 3":                   "under names",
		"file: half.onnx":                                "must be float32, float64",
		"file: scalar.onnx, scheduler: {schedule: flow}": "whole timesteps",
	} {
		_, err := open(spec)
		wantError(t, spec, err, text)
	}
}

func TestWeightsInOtherFilesAreCopiedIn(t *testing.T) {
	values := func(file string) (found [][]byte) {
		for _, f := range all(must.Get(readGraph(file)), modelGraph, graphInitializer, tensorValues) {
			found = append(found, f.content)
		}
		return found
	}
	if got, want := values("testdata/apart.onnx"), values("testdata/plain.onnx"); len(want) != 4 || !slices.EqualFunc(got, want, bytes.Equal) {
		t.Errorf("got %v, want %v", got, want)
	}

	dir, graph := t.TempDir(), must.Get(os.ReadFile("testdata/apart.onnx"))
	for location, text := range map[string]string{"../rt.data": "outside", "/part.data": "outside", "short.data": "shorter", "other.data": "no such file"} {
		path := filepath.Join(dir, "model.onnx")
		must.Get(0, os.WriteFile(filepath.Join(dir, "short.data"), []byte("abc"), 0o600))
		must.Get(0, os.WriteFile(path, bytes.ReplaceAll(graph, []byte("apart.data"), []byte(location)), 0o600))
		_, err := readGraph(path)
		wantError(t, location, err, text)
	}
}

func stored(graph []byte) *model.File {
	n := *must.Get(open("file: plain.onnx")).(*network)
	n.graph = graph
	return n.File()
}

func TestAWorkerRefusesAGraphThatNamesAFile(t *testing.T) {
	plain, apart := must.Get(os.ReadFile("testdata/plain.onnx")), must.Get(os.ReadFile("testdata/apart.onnx"))
	// with returns the plain graph, with one more field at the end of a path.
	with := func(content []byte, path ...protowire.Number) *model.File {
		for _, number := range slices.Backward(path) {
			content = appendField(nil, number, content)
		}
		return stored(slices.Concat(plain, content))
	}
	tensor := one(apart, modelGraph, graphInitializer).content
	for where, file := range map[string]*model.File{
		"weights":           stored(apart),
		"constant":          with(tensor, 7, 1, 5, 5),
		"branch":            with(tensor, 7, 1, 5, 6, 5),
		"sparse weights":    with(tensor, 7, 15, 1),
		"function":          with(tensor, 25, 7, 5, 10),
		"function defaults": with(tensor, 25, 11, 5),
	} {
		_, err := fromFile(file)
		wantError(t, where, err, "in another file")
	}
	_, err := fromFile(with([]byte("EPContext"), 7, 1, nodeOperator))
	wantError(t, "compiled code", err, "EPContext")
	_, err = fromFile(with(nil, slices.Concat([]protowire.Number{7}, slices.Repeat([]protowire.Number{1, 5, 6}, 50))...))
	wantError(t, "deep", err, "too deeply")
}

func TestDevices(t *testing.T) {
	wantError(t, "tpu", UseDevice("tpu"), "use cpu, cuda or cuda:N")
	if err := UseDevice("cpu"); err != nil {
		t.Error(err)
	}
}

func FuzzGraph(f *testing.F) {
	for _, path := range must.Get(filepath.Glob("testdata/*.onnx")) {
		f.Add(must.Get(os.ReadFile(path)))
	}
	description := must.Get(open("file: plain.onnx")).(*network).description
	description.Shape = nil
	f.Fuzz(func(t *testing.T, graph []byte) {
		whole, err := selfContained(graph, "model", 0, func([]byte) ([]byte, error) { return []byte{1}, nil })
		if err == nil && whole != nil && checkSelfContained(whole) != nil {
			t.Error("a graph names a file after its weights were copied in")
		}
		if padded := padApart(graph); padded != nil && checkSelfContained(graph) == nil && checkSelfContained(padded) != nil {
			t.Error("padding has damaged a graph")
		}
		if m, err := newNetwork(graph, roles{}, description); err == nil && m.Info().Validate() != nil {
			t.Error(m.Info().Validate())
		}
	})
}
