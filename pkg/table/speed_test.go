package table

import (
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

// mixedTable returns 35 reals of four decimals, 5 integers and 10 categories.
func mixedTable(rows int) *Frame {
	random := rand.New(rand.NewPCG(1, 2))
	s, columns := &Schema{}, make([][]float64, 50)
	for j := range columns {
		c, draw := Column{Kind: Real, Decimals: 4}, func() float64 { return 50 + 20*random.NormFloat64() }
		if j >= 40 {
			c, draw = Column{Kind: Category}, func() float64 { return float64(random.IntN(40)) }
			for level := range 40 {
				c.Levels = append(c.Levels, "level_"+strconv.Itoa(level))
			}
		} else if j >= 35 {
			c = Column{Kind: Integer}
		}
		c.Name, columns[j] = "x"+strconv.Itoa(j), make([]float64, rows)
		for i := range rows {
			columns[j][i] = draw()
		}
		s.Columns = append(s.Columns, c)
	}
	return NewFrame(s, columns)
}

const benchmarkRows = 100_000

func reportRows(b *testing.B) {
	b.ReportMetric(float64(b.N)*benchmarkRows/b.Elapsed().Seconds(), "rows/s")
}

func BenchmarkRead(b *testing.B) {
	f := mixedTable(benchmarkRows)
	for _, format := range []Format{CSV, Parquet} {
		b.Run(string(format), func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "table")
			if err := os.WriteFile(path, []byte(written(b, format, f)), 0o600); err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				if _, err := Read(path, ReadOptions{}); err != nil {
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
	table, points := mixedTable(benchmarkRows), NewPoints(PointSchema(Float32, []int{2}, nil), block)
	for _, c := range []struct {
		name   string
		format Format
		frame  *Frame
	}{{"csv", CSV, table}, {"jsonl", JSONLines, table}, {"parquet", Parquet, table}, {"points-csv", CSV, points}} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				w, err := NewWriter(io.Discard, c.format, c.frame.Schema, benchmarkRows)
				if err != nil || w.Write(c.frame) != nil || w.Close() != nil {
					b.Fatal("writing failed", err)
				}
			}
			reportRows(b)
		})
	}
}
