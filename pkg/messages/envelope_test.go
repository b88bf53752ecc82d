package messages

import (
	"encoding/binary"
	"errors"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/ebb-sampler/ebb/internal/property"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

func sampleHeaders(t testing.TB) []Header {
	info := diffusion.Info{Dim: 2, Mean: []float64{0, 1}, Variance: []float64{1, 1}, SigmaMin: 0.01, SigmaMax: 10}
	plan, err := solver.NewPlan(solver.Request{Steps: 4}, info)
	if err != nil {
		t.Fatal(err)
	}
	model := Model{Name: "m", Kind: "mixture", File: BlobOf([]byte("m"))}
	return []Header{
		&Job{ID: "abcdefgh2345", Model: model, Seed: 1<<64 - 1, Rows: 10, State: Queued, Created: time.Unix(1e9, 5)},
		&Order{Info: info, Request: solver.Request{Solver: "ddpm"}},
		&Plan{Dim: 2, Steps: *plan},
		&Shape{Rows: 1, Dim: 2},
		&Sample{FirstRow: 7, Rows: 1},
		&ScoreRequest{Model: model, Sigma: 0.5, Shape: Shape{Rows: 1, Dim: 2}},
		&ScoreReply{Outcome: Scored, Seconds: 0.1},
		&News{Event: Stored, Batch: 3},
		&Demand{Reader: "abcdefgh2345", Next: 9},
		&Worker{ID: "abcdefgh2345", Stage: Scorer, Slots: 2, Serves: []string{"mixture"}, Jobs: map[string]int{"a": 1, "b": 2, "c": 3, "d": 0}},
	}
}

func blank(like Header) Header { return reflect.New(reflect.TypeOf(like).Elem()).Interface().(Header) }

// sameValues compares what headers hold, and not their bytes: a map's keys go in any order.
func sameValues(a, b Header) bool {
	for _, header := range []Header{a, b} {
		if job, ok := header.(*Job); ok {
			job.Created = job.Created.UTC() // the wire has an instant, and no zone
		}
	}
	return reflect.DeepEqual(a, b)
}

// A plan and an order are stored under their hashes, so they must always give the same bytes.
func TestHeadersThatAreHashedHaveOneEncoding(t *testing.T) {
	for _, header := range sampleHeaders(t) {
		switch header.(type) {
		case *Plan, *Order:
			if path := mapIn(reflect.TypeOf(header)); path != "" {
				t.Errorf("%T holds a map, whose keys msgpack may not sort: %s", header, path)
			}
		}
	}
}

// mapIn returns the path to an encoded map inside a type, or "".
func mapIn(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Map:
		return t.String()
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return mapIn(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if !field.IsExported() || field.Tag.Get("json") == "-" {
				continue
			}
			if path := mapIn(field.Type); path != "" {
				return field.Name + "." + path
			}
		}
	}
	return ""
}

func TestEveryHeaderSurvivesTheWire(t *testing.T) {
	for _, sent := range sampleHeaders(t) {
		data, got := Encode(sent, []byte("bo"), []byte("dy")), blank(sent)
		body, err := Decode(data, got)
		if err != nil || string(body) != "body" || (len(data)-len(body))%8 != 0 {
			t.Fatalf("%T: body %q at offset %d, error %v", sent, body, len(data)-len(body), err)
		}
		if !sameValues(sent, got) {
			t.Errorf("%T changed: sent %+v, got %+v", sent, sent, got)
		}
		for end := range len(data) - len(body) {
			if _, err := Decode(data[:end], blank(sent)); !errors.Is(err, ErrMalformed) {
				t.Fatalf("%T cut to %d bytes: error %v", sent, end, err)
			}
		}
	}
}

func TestBatchesSurviveTheWire(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		rows, dim, given := rapid.IntRange(1, 9).Draw(t, "rows"), rapid.IntRange(1, 5).Draw(t, "dim"), rapid.IntRange(0, 3).Draw(t, "given")
		values := func(n int) []float32 { return rapid.SliceOfN(rapid.Float32(), n, n).Draw(t, "values") }
		sent := diffusion.Batch{Rows: rows, Dim: dim, Data: values(rows * dim), Given: values(rows * given)}
		data := EncodeBatch(sent)
		got, err := DecodeBatch(data)
		if err != nil || ShapeOf(got) != ShapeOf(sent) || !slices.Equal(got.Data, sent.Data) || !slices.Equal(got.Given, sent.Given) {
			t.Fatalf("sent %v, got %v, %v", sent, got, err)
		}
		if _, err := DecodeBatch(data[:len(data)-1]); err == nil {
			t.Fatal("a short body was accepted")
		}
	})
}

func envelope(header string) []byte {
	data := append(binary.LittleEndian.AppendUint32([]byte("ebb\x01"), uint32(len(header))), header...)
	return append(data, make([]byte, padded(len(data))-len(data))...)
}

func TestClaimedLengthsAllocateNothing(t *testing.T) {
	for name, header := range map[string]string{
		"array":   "\x81\xa6serves\xdd\xff\xff\xff\xff",
		"map":     "\x81\xa4jobs\xdf\x7f\xff\xff\xff",
		"string":  "\x81\xa2id\xdb\xff\xff\xff\xff",
		"ext":     "\x81\xa1x\xc9\xff\xff\xff\xff\x01",
		"nesting": "\x81\xa1x" + strings.Repeat("\x91", 100_000) + "\x00",
	} {
		data := envelope(header)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Decode(data, &Worker{})
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, ErrMalformed) || allocated > 1<<16 {
			t.Errorf("%s: error %v after allocating %d bytes", name, err, allocated)
		}
	}
}

func TestAnotherFormatIsDeclined(t *testing.T) {
	data := Encode(&News{})
	data[3]++
	if _, err := Decode(data, &News{}); !errors.Is(err, ErrVersion) {
		t.Errorf("error %v", err)
	}
}

func TestBatchesTileTheirJob(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		job := Job{
			FirstRow: rapid.Uint64Range(0, 1<<52).Draw(t, "first"), Rows: rapid.Uint64Range(1, 500).Draw(t, "rows"),
			BatchRows: rapid.IntRange(1, 600).Draw(t, "batch"),
		}
		next := job.FirstRow
		for batch := range job.Batches() {
			first, rows := job.Span(batch)
			if first != next || rows < 1 {
				t.Fatalf("batch %d has %d rows from %d", batch, rows, first)
			}
			next += uint64(rows)
		}
		if next != job.FirstRow+job.Rows {
			t.Fatalf("the batches end at row %d", next)
		}
	})
}

// Whatever decodes is valid, so it must encode and decode again.
func FuzzDecode(f *testing.F) {
	headers := sampleHeaders(f)
	for _, header := range headers {
		f.Add(Encode(header, make([]byte, 8)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, like := range headers {
			header := blank(like)
			if _, err := Decode(data, header); err != nil {
				continue
			}
			if _, err := Decode(Encode(header), blank(like)); err != nil {
				t.Errorf("%T decoded once and not twice: %v", like, err)
			}
		}
		if x, err := DecodeBatch(data); err == nil && len(x.Data) != x.Rows*x.Dim {
			t.Errorf("a batch of %d × %d has %d values", x.Rows, x.Dim, len(x.Data))
		}
	})
}
