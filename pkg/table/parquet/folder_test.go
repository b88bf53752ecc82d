package parquet_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
	"github.com/ebb-sampler/ebb/pkg/table/internal/tabletest"
)

func folderOf(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, content := range files {
		path := filepath.Join(folder, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestAFolderIsOneTable(t *testing.T) {
	type row struct {
		X     *int32 `parquet:"x"`
		Index int64  `parquet:"__index_level_0__"`
	}
	files := map[string]string{"year=2023/a.parquet": parquetOf(t, row{X: new(int32(7))}), "year=2024/a.parquet": parquetOf(t, row{}), "_SUCCESS": ""}
	file, err := formats.Open(t.Context(), folderOf(t, files), table.ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	filled := tabletest.OpenString(t, tabletest.Filled(t, file, formats.Parquet, 2), table.ReadOptions{Public: []string{"year"}})
	if got := tabletest.Written(t, formats.CSV, filled.Frame); got != "x,year,draw\n7,2023,1\n7,2024,1\n7,2023,2\n7,2024,2\n" {
		t.Errorf("got %q", got)
	}
	files["year=2025/a.parquet"] = parquetOf(t, struct{ Y int32 }{1})
	if _, err := formats.Read(t.Context(), folderOf(t, files), table.ReadOptions{}); err == nil || !strings.Contains(err.Error(), "year=2025/a.parquet: its columns") {
		t.Errorf("a part with other columns gave %v", err)
	}
}

func TestDurationsAndZonesComeBack(t *testing.T) {
	rows := table.NewFrame(&table.Schema{Columns: []table.Column{
		{Name: "wait", Kind: table.Duration, Tick: 1},
		{Name: "at", Kind: table.Date, Layout: "2006-01-02 15:04:05Z07:00", Tick: 1, Zone: "Asia/Tokyo", Offset: 9 * 3600},
	}}, [][]float64{{93784, -61}, {0, 1.7e9}})
	back := tabletest.OpenString(t, tabletest.Written(t, formats.Parquet, rows), table.ReadOptions{}).Frame
	if got := tabletest.Written(t, formats.CSV, back); got != tabletest.Written(t, formats.CSV, rows) || back.Schema.Columns[1].Zone != "Asia/Tokyo" {
		t.Errorf("got %q in %+v", got, back.Schema)
	}
}
