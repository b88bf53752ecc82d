// Package tabletest has what the tests of the formats and of inference share.
package tabletest

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

// ReadText reads the content of a file.
func ReadText(text string, o table.ReadOptions) (*table.Frame, error) {
	o.Stdin = strings.NewReader(text)
	return formats.Read(context.Background(), "-", o)
}

// MustRead is [ReadText] for content that must be readable.
func MustRead(t testing.TB, text string, o table.ReadOptions) *table.Frame {
	t.Helper()
	f, err := ReadText(text, o)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// Written returns the content of a file with some frames.
func Written(t testing.TB, format formats.Format, frames ...*table.Frame) string {
	t.Helper()
	var out bytes.Buffer
	rows := 0
	for _, f := range frames {
		rows += f.Rows
	}
	w, err := formats.NewSink(&out, format, frames[0].Schema, int64(rows))
	for i := 0; i < len(frames) && err == nil; i++ {
		err = w.Write(t.Context(), frames[i])
	}
	if err == nil {
		err = w.Close(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// Zipped returns text in gzip.
func Zipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

// Repeat returns n lines.
func Repeat(n int, line func(i int) string) string {
	var out strings.Builder
	for i := range n {
		out.WriteString(line(i) + "\n")
	}
	return out.String()
}

// Clean is a small table as Ebb writes it.
const Clean = "town,rain,days\nRyde,1.5,3\nCowes,12.25,14\nRyde,,1200\nCowes,0.5,7\n"

// CheckJSON fails unless every row is valid JSON.
func CheckJSON(t testing.TB, f *table.Frame) {
	t.Helper()
	for i := range f.Rows {
		if row := f.AppendJSON(nil, i); !json.Valid(row) {
			t.Fatalf("not JSON: %s", row)
		}
	}
}

// Filled returns a file with each blank set to the greatest cell of its column.
func Filled(t testing.TB, file *formats.File, format formats.Format, draws int) string {
	t.Helper()
	return FilledFrom(t, file.Frame, file, format, draws)
}

// FilledFrom takes the cells, and the schema of the model, from other rows.
func FilledFrom(t testing.TB, rows *table.Frame, file *formats.File, format formats.Format, draws int) string {
	t.Helper()
	s := rows.Schema
	gaps, err := file.Gaps(s)
	if err != nil {
		t.Fatal(err)
	}
	columns := make([][]float64, s.Width())
	for j := range columns {
		greatest := math.NaN()
		for _, v := range rows.AppendColumn(nil, j) {
			if v > greatest || scalar.IsBlank(greatest) {
				greatest = v
			}
		}
		for range draws * len(gaps.Rows) {
			columns[j] = append(columns[j], greatest)
		}
	}
	var out bytes.Buffer
	w, err := gaps.NewSink(&out, format, draws)
	if err == nil {
		err = w.Write(t.Context(), table.NewFrame(s, columns))
	}
	if err == nil {
		err = w.Close(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// OpenString opens the content of a file until the test ends.
func OpenString(t *testing.T, text string, o table.ReadOptions) *formats.File {
	t.Helper()
	o.Stdin = strings.NewReader(text)
	file, err := formats.Open(t.Context(), "-", o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	return file
}

// NpyFile returns the content of an .npy file.
func NpyFile(dtype, fortran, shape, data string) string {
	header := "{'descr': '" + dtype + "', 'fortran_order': " + fortran + ", 'shape': " + shape + ", }\n"
	return "\x93NUMPY\x01\x00" + string([]byte{byte(len(header)), 0}) + header + data
}
