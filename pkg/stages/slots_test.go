package stages

import (
	"context"
	"math"
	"testing"
	"testing/synctest"
	"time"
)

const piece = 5

// contend has a caller for each size take one slot again and again for a minute,
// for a millisecond a unit of work, in pieces. It returns each one's share and longest wait.
func contend(t *testing.T, sizes ...float64) (shares []float64, waits []time.Duration) {
	shares, waits = make([]float64, len(sizes)), make([]time.Duration, len(sizes))
	synctest.Test(t, func(t *testing.T) {
		s := &slots{free: 1}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		for i, size := range sizes {
			go func() {
				for asked := time.Now(); ctx.Err() == nil && s.acquire(ctx, size) == nil; asked = time.Now() {
					waits[i], shares[i] = max(waits[i], time.Since(asked)), shares[i]+size/60000
					for left := size; left > 0; left -= piece {
						if left < size && s.isWanted(left) {
							s.yield(piece)
						}
						time.Sleep(time.Duration(min(left, piece)) * time.Millisecond)
					}
					s.release()
				}
			}()
		}
		time.Sleep(2 * time.Minute)
		synctest.Wait()
		if s.free != 1 || len(s.waiting) != 0 {
			t.Errorf("in the end %d slots are free and %d callers wait", s.free, len(s.waiting))
		}
	})
	return shares, waits
}

func TestSmallWorkPassesLarge(t *testing.T) {
	shares, waits := contend(t, 100, 100, 100, 100, 100, 100, 1)
	if turns := shares[6] * 60000; turns < 2000 {
		t.Errorf("the small caller had %.0f turns beside under 600 large ones, and waited up to %v", turns, waits[6])
	}
}

func TestLargeWorkIsNotStarved(t *testing.T) {
	shares, _ := contend(t, 100, 100, 100, 1, 1, 1)
	if large := shares[0] + shares[1] + shares[2]; math.Abs(large-0.5) > 0.25 {
		t.Errorf("the shares are %.2f", shares)
	}
}
