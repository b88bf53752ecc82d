package parquet_test

import (
	"bytes"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
	"github.com/ebb-sampler/ebb/pkg/table/internal/tabletest"
)

func TestFillingParquetKeepsItsTypes(t *testing.T) {
	type row struct {
		Key   int64      `parquet:"id"`
		Small *int32     `parquet:"small"`
		Ratio float32    `parquet:"ratio"`
		At    *time.Time `parquet:"at"`
		Price int64      `parquet:"price,optional,decimal(2:10)"`
		Tags  []string   `parquet:"tags,list"`
	}
	whole := row{1<<62 + 1, new(int32(-7)), 0.1, new(time.Unix(1.7e9, 0).UTC()), -1999, []string{"a", "b"}}
	original := parquetOf(t, whole, row{Key: 1<<62 + 3, Ratio: float32(math.NaN()), Tags: []string{"c"}})
	out := tabletest.Filled(t, tabletest.OpenString(t, original, table.ReadOptions{Drop: []string{"tags"}}), formats.Parquet, 1)
	rows, err := parquet.Read[row](strings.NewReader(out), int64(len(out)))
	if err != nil {
		t.Fatal(err)
	}
	if r := rows[1]; r.Key != 1<<62+3 || *r.Small != -7 || r.Ratio != 0.1 || !r.At.Equal(*whole.At) || r.Price != -1999 || r.Tags[0] != "c" {
		t.Errorf("got %+v", r)
	}
}

func parquetOf[T any](t *testing.T, rows ...T) string {
	t.Helper()
	var file bytes.Buffer
	if err := parquet.Write(&file, rows); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestParquetFilledAsTextKeepsItsCells(t *testing.T) {
	type row struct {
		Price int64  `parquet:"price,decimal(2:10)"`
		At    int64  `parquet:"at,timestamp(nanosecond)"`
		Word  string `parquet:"word"`
		Count *int32 `parquet:"count"`
	}
	file := tabletest.OpenString(t, parquetOf(t, row{1999, 123456789, " a ", new(int32(7))}, row{-5, 0, "a", nil}), table.ReadOptions{})
	const want = "price,at,word,count\n19.99,1970-01-01 00:00:00.123456789Z, a ,7\n-0.05,1970-01-01 00:00:00Z,a,7\n"
	if got := tabletest.Filled(t, file, formats.CSV, 1); got != want {
		t.Errorf("got %q", got)
	}
}

func TestListsAreNotFilledAsText(t *testing.T) {
	type row struct {
		X    int32    `parquet:"x"`
		Tags []string `parquet:"tags,list"`
	}
	file := tabletest.OpenString(t, parquetOf(t, row{1, []string{"a"}}), table.ReadOptions{Drop: []string{"tags"}})
	gaps, err := file.Gaps(file.Frame.Schema)
	if err == nil {
		_, err = gaps.NewSink(new(bytes.Buffer), formats.CSV, 1)
	}
	if err == nil || !strings.Contains(err.Error(), "as parquet") {
		t.Errorf("got %v", err)
	}
}
