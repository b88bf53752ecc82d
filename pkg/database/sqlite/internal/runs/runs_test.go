package runs

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ebb-sampler/ebb/internal/property"
)

func TestMergeSorts(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "runs"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	property.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(1, 3).Draw(t, "width")
		cell := rapid.OneOf(rapid.Int64Range(-2, 2), rapid.Int64(), rapid.Just[int64](Null))
		batches := rapid.SliceOf(rapid.SliceOf(rapid.SliceOfN(cell, width, width))).Draw(t, "batches")
		sorter := NewStore(file).NewSorter(width)
		for _, rows := range batches {
			columns := make([][]int64, width)
			for _, row := range rows {
				for j, v := range row {
					columns[j] = append(columns[j], v)
				}
			}
			if err := sorter.Add(columns); err != nil {
				t.Fatal(err)
			}
		}
		var got [][]int64
		err := sorter.Merge(func(row []int64) error {
			got = append(got, slices.Clone(row))
			return nil
		})
		want := slices.Concat(batches...)
		if slices.SortFunc(want, slices.Compare); err != nil || !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("got %v, %v", got, err)
		}
	})
}
