package onnx

import (
	"cmp"
	"context"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

var (
	cores = runtime.GOMAXPROCS(0)
	busy  atomic.Int64 // goroutines that are running pieces, over all sessions
)

// share runs n pieces of work, and borrows cores for them while those are idle.
// When every core has a caller of its own, nobody waits and nothing is handed over.
func share(ctx context.Context, n int, run func(ctx context.Context, piece int) error) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var taken atomic.Int64
	left := func() int64 { return int64(n) - taken.Load() }
	next := func() error {
		piece := int(taken.Add(1)) - 1
		if piece < n {
			return run(ctx, piece)
		}
		return nil
	}
	var helpers errgroup.Group
	help := func() (err error) {
		defer busy.Add(-1)
		for err == nil && left() > 0 && busy.Load() <= int64(cores) {
			err = next()
		}
		return err
	}

	busy.Add(1)
	for err == nil && left() > 0 {
		for range min(left()-1, int64(cores)-busy.Load()) {
			busy.Add(1)
			helpers.Go(help)
		}
		err = next()
	}
	busy.Add(-1)
	if err != nil {
		cancel()
	}
	return cmp.Or(err, helpers.Wait())
}
