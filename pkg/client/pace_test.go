package client

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/ebb-sampler/ebb/pkg/table"
)

func TestPaceKeepsItsRateAndEveryRow(t *testing.T) {
	schema := &table.Schema{Shape: []int{1}, Element: table.Float32}
	for _, c := range []struct {
		perSecond float64
		consumer  time.Duration // over each piece
	}{{0.5, 0}, {500, 0}, {500, 100 * time.Millisecond}, {2e4, time.Millisecond}} {
		synctest.Test(t, func(t *testing.T) {
			const chunks, rows = 10, 777
			source := func(yield func(Chunk, error) bool) {
				for i := range chunks {
					frame, err := table.ParseFrame(schema, rows, make([]byte, 4*rows))
					yield(Chunk{Frame: frame, FirstRow: uint64(i * rows)}, err)
				}
			}
			began, next := time.Now(), 0
			for piece, err := range Pace(t.Context(), source, c.perSecond) {
				if err != nil || piece.FirstRow != uint64(next) {
					t.Fatalf("%+v: row %d in place of %d, error %v", c, piece.FirstRow, next, err)
				}
				next += piece.Rows
				if allowed := (time.Since(began).Seconds()+0.01)*c.perSecond + 1; float64(next) > allowed {
					t.Fatalf("%+v: %d rows after %v", c, next, time.Since(began))
				}
				time.Sleep(c.consumer)
			}
			if got := float64(next) / time.Since(began).Seconds(); next != chunks*rows || got < 0.97*c.perSecond {
				t.Errorf("%+v: %d rows, at %.1f a second", c, next, got)
			}
		})
	}
}
