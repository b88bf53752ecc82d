//go:build full

package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/internal/app/cli"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

// TestFullTables takes real and awkward tables through train, sample and impute.
// The models are barely trained: it checks the form of the rows, not their law.
func TestFullTables(t *testing.T) {
	identifiers := map[string][]string{
		"horse-colic.csv": {"c3"}, "penguins_raw.csv": {"Sample Number", "Individual ID", "Comments"},
	}
	paths, _ := filepath.Glob(filepath.Join(os.Getenv("EBB_SHARED"), "data", "*"))
	if paths = slices.DeleteFunc(paths, func(path string) bool { return !formats.IsData(path) }); len(paths) == 0 {
		t.Fatal("$EBB_SHARED/data has no tables")
	}
	for _, path := range append(paths, awkwardTables(t)...) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			dir := t.TempDir()
			model, rows, filled := filepath.Join(dir, "m.safetensors"), filepath.Join(dir, "rows.csv"), filepath.Join(dir, "filled.csv")
			for _, args := range [][]string{
				{"train", path, "--updates=30", "--width=32", "-o", model},
				{"sample", model, "--rows=500", "--steps=8", "--seed=1", "-o", rows},
				{"impute", path, "--model", model, "--steps=8", "--seed=1", "-o", filled},
			} {
				var said bytes.Buffer
				if cli.Run(t.Context(), args, &said, &said) != 0 {
					t.Fatalf("ebb %s: %s", args[0], &said)
				}
			}
			original := readTable(t, path, nil)
			made, complete := readTable(t, rows, original.Schema), readTable(t, filled, original.Schema)
			if made.Rows != 500 || !reflect.DeepEqual(made.Schema.Names(), original.Schema.Names()) {
				t.Fatalf("%d rows of %v", made.Rows, made.Schema.Names())
			}
			for j, c := range original.Schema.Columns {
				if (c.Kind == table.Identifier) != slices.Contains(identifiers[filepath.Base(path)], c.Name) {
					t.Errorf("column %q is of kind %s", c.Name, c.Kind)
				} else if c.Kind == table.Identifier {
					checkNoLeak(t, j, path, rows, model, !original.Schema.Headerless)
				} else {
					checkColumn(t, j, original, made, complete)
				}
			}
		})
	}
}

func readTable(t *testing.T, path string, like *table.Schema) *table.Frame {
	o := table.ReadOptions{Like: like}
	if like != nil {
		o.Header = new(!like.Headerless)
	}
	f, err := formats.Read(t.Context(), path, o)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// checkColumn holds new cells to the original's range, step and levels, and
// filled ones to its values.
func checkColumn(t *testing.T, j int, original, made, complete *table.Frame) {
	c := &original.Schema.Columns[j]
	cell := func(f *table.Frame, i int) float64 {
		v := f.At(i, j)
		if c.HasLevels() && !math.IsNaN(v) {
			return float64(slices.Index(c.Levels, f.Schema.Columns[j].Format(v)))
		}
		return v
	}
	values := slices.DeleteFunc(original.AppendColumn(nil, j), math.IsNaN)
	least, most := slices.Min(values), slices.Max(values)
	for i := range made.Rows {
		if v := cell(made, i); math.IsNaN(v) && len(values) == original.Rows || v < least || v > most || math.Abs(c.Round(v)-v) > 0 {
			t.Fatalf("column %q has a new cell %v", c.Name, v)
		}
	}
	for i := range original.Rows {
		// The one blank that a rule keeps: in adult, who never worked has no occupation.
		belongs := c.Name == "c7" && complete.Schema.Columns[1].Format(complete.At(i, 1)) == "Never-worked"
		if was, is := original.At(i, j), cell(complete, i); math.IsNaN(is) != belongs || !math.IsNaN(was) && was != is {
			t.Fatalf("impute turned %v into %v in column %q", was, is, c.Name)
		}
	}
}

func checkNoLeak(t *testing.T, j int, original, made, model string, header bool) {
	column := func(path string) (cells []string) {
		text, _ := os.ReadFile(path)
		records, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		for i, record := range records {
			if (i > 0 || !header) && record[j] != "NA" {
				cells = append(cells, record[j])
			}
		}
		return cells
	}
	stored, _ := os.ReadFile(model)
	madeUp := column(made)
	for _, cell := range column(original) {
		// A short number is in any file by chance.
		if slices.Contains(madeUp, cell) || len(cell) > 3 && bytes.Contains(stored, []byte(cell)) {
			t.Fatalf("%q has leaked", cell)
		}
	}
	repeat := func(cells []string) bool {
		return len(slices.Compact(slices.Sorted(slices.Values(cells)))) < len(cells)
	}
	if repeat(madeUp) && !repeat(column(original)) {
		t.Error("made-up values repeat, and the real ones do not")
	}
}

func awkwardTables(t *testing.T) (paths []string) {
	random := rand.New(rand.NewPCG(1, 2))
	number := func(int) string { return fmt.Sprintf("%.3f", math.Exp(3*random.NormFloat64())) }
	level := func(n int) func(int) string {
		return func(int) string { return fmt.Sprint("level_", random.IntN(n)) }
	}
	for _, shape := range []struct {
		name          string
		rows, columns int
		cell          func(column int) string
	}{
		{"numbers", 500, 4, number},
		{"categories", 500, 4, level(5)},
		{"one-number", 500, 1, number},
		{"one-category", 500, 1, level(3)},
		{"many-levels", 20_000, 2, level(3000)},
		{"twenty-rows", 20, 4, func(j int) string { return []func(int) string{number, level(3)}[j%2](j) }},
		{"yes-no", 500, 200, func(int) string { return []string{"yes", "no"}[random.IntN(2)] }},
	} {
		var text strings.Builder
		for i := range 1 + shape.rows {
			cells := make([]string, shape.columns)
			for j := range cells {
				if cells[j] = shape.cell(j); i == 0 {
					cells[j] = fmt.Sprint("x", j)
				}
			}
			text.WriteString(strings.Join(cells, ",") + "\n")
		}
		path := filepath.Join(t.TempDir(), shape.name+".csv")
		if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
			t.Fatal(err)
		}
		paths = append(paths, path)
	}
	return paths
}
