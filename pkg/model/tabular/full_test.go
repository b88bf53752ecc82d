//go:build full

package tabular

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

// Every public table trains as it is, and comes back within its own ranges.
func TestFullPublicTables(t *testing.T) {
	paths := slices.DeleteFunc(must.Get(filepath.Glob(filepath.Join(os.Getenv("EBB_SHARED"), "data", "*"))), func(path string) bool {
		return strings.HasSuffix(path, ".json")
	})
	if len(paths) == 0 {
		t.Fatal("EBB_SHARED names no folder of public tables")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			f := must.Get(formats.Read(t.Context(), path, table.ReadOptions{}))
			o := Options{Updates: 60, Width: 24, Depth: 2}
			if f.Rows < 500 {
				o = Options{}
			}
			rows := sample(train(f, o), 1000)
			for j, column := range f.Schema.Columns {
				blanks := func(f *table.Frame) float64 {
					return share(f, func(i int) bool { return math.IsNaN(f.At(i, j)) })
				}
				near(t, "the share of blanks in "+column.Name, blanks(rows), blanks(f), 0.08)
				if column.Kind == table.Identifier {
					continue
				}
				values := slices.DeleteFunc(f.AppendColumn(nil, j), math.IsNaN)
				least, most := slices.Min(values), slices.Max(values)
				if share(rows, func(i int) bool { return rows.At(i, j) < least || rows.At(i, j) > most }) > 0 {
					t.Errorf("%s leaves its range", column.Name)
				}
			}
		})
	}
}
