package onnx

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
)

func TestSharedPiecesRunOnceAndReportAFailure(t *testing.T) {
	var group sync.WaitGroup
	for n := 1; n < 40; n++ {
		group.Go(func() {
			runs, failure := make([]int, n), errors.New("no")
			err := share(t.Context(), n, func(_ context.Context, piece int) error {
				runs[piece]++
				if piece == 30 {
					return failure
				}
				return nil
			})
			if n > 30 && !errors.Is(err, failure) || n <= 30 && (err != nil || !slices.Equal(runs, slices.Repeat([]int{1}, n))) {
				t.Errorf("%d pieces ran %v, with the error %v", n, runs, err)
			}
		})
	}
	group.Wait()
	if busy.Load() != 0 {
		t.Errorf("%d cores are still taken", busy.Load())
	}
}
