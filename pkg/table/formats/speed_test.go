package formats_test

import (
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
	"github.com/ebb-sampler/ebb/pkg/table/internal/tabletest"
)

// mixedTable returns 35 reals of four decimals, 5 integers and 10 categories.
func mixedTable(rows int) *table.Frame {
	random := rand.New(rand.NewPCG(1, 2))
	s, columns := &table.Schema{}, make([][]float64, 50)
	for j := range columns {
		c, draw := table.Column{Kind: table.Real, Decimals: 4}, func() float64 { return 50 + 20*random.NormFloat64() }
		if j >= 40 {
			c, draw = table.Column{Kind: table.Category}, func() float64 { return float64(random.IntN(40)) }
			for level := range 40 {
				c.Levels = append(c.Levels, "level_"+strconv.Itoa(level))
			}
		} else if j >= 35 {
			c = table.Column{Kind: table.Integer}
		}
		c.Name, columns[j] = "x"+strconv.Itoa(j), make([]float64, rows)
		for i := range rows {
			columns[j][i] = draw()
		}
		s.Columns = append(s.Columns, c)
	}
	return table.NewFrame(s, columns)
}

const benchmarkRows = 100_000

func reportRows(b *testing.B) {
	b.ReportMetric(float64(b.N)*benchmarkRows/b.Elapsed().Seconds(), "rows/s")
}

func BenchmarkRead(b *testing.B) {
	f := mixedTable(benchmarkRows)
	for _, format := range []formats.Format{formats.CSV, formats.Parquet, formats.Arrow} {
		b.Run(string(format), func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "table")
			if err := os.WriteFile(path, []byte(tabletest.Written(b, format, f)), 0o600); err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				if _, err := formats.Read(b.Context(), path, table.ReadOptions{}); err != nil {
					b.Fatal(err)
				}
			}
			reportRows(b)
		})
	}
}

func BenchmarkWrite(b *testing.B) {
	block := make([]float32, 2*benchmarkRows)
	for k := range block {
		block[k] = float32(rand.NormFloat64())
	}
	mixed, points := mixedTable(benchmarkRows), table.NewPoints(table.PointSchema(table.Float32, []int{2}, nil), block)
	for _, c := range []struct {
		name   string
		format formats.Format
		frame  *table.Frame
	}{{"csv", formats.CSV, mixed}, {"jsonl", formats.JSONLines, mixed}, {"parquet", formats.Parquet, mixed}, {"arrow", formats.Arrow, mixed}, {"points-csv", formats.CSV, points}} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				w, err := formats.NewSink(io.Discard, c.format, c.frame.Schema, benchmarkRows)
				if err != nil || w.Write(b.Context(), c.frame) != nil || w.Close(b.Context()) != nil {
					b.Fatal("writing failed", err)
				}
			}
			reportRows(b)
		})
	}
}
