// Package wait sleeps and repeats, for as long as a context lasts.
package wait

import (
	"context"
	"time"
)

// Sleep waits for d, or returns the context's error if that ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-ctx.Done():
	}
	return ctx.Err()
}

// Every calls f at each interval, in a goroutine of its own, until stop is
// called or ctx ends. Stop ends the context that f gets, and waits for f.
func Every(ctx context.Context, interval time.Duration, f func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for Sleep(ctx, interval) == nil {
			f(ctx)
		}
	}()
	return func() {
		cancel()
		<-done
	}
}
