package lru

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

type thing struct{ closed atomic.Bool }

func (t *thing) Close() error {
	t.closed.Store(true)
	return nil
}

func TestEvictsTheOldestThatIsNotInUse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache := New[string, *thing](3)
		get := func(key string) (*thing, func()) {
			value, release, _ := cache.Get(t.Context(), key, 1, func(context.Context) (*thing, error) { return &thing{}, nil })
			return value, release
		}
		use := func(key string) *thing {
			value, release := get(key)
			release()
			synctest.Wait()
			return value
		}
		held, release := get("held")
		a, b := use("a"), use("b")
		if use("a") != a {
			t.Error("a was loaded twice")
		}
		c := use("c")
		if held.closed.Load() || a.closed.Load() || !b.closed.Load() || c.closed.Load() {
			t.Errorf("closed: held %v, a %v, b %v, c %v; want b alone", held.closed.Load(), a.closed.Load(), b.closed.Load(), c.closed.Load())
		}
		release()
		if cache.Close(); !held.closed.Load() || !a.closed.Load() {
			t.Error("Close left values open")
		}
	})
}

func TestLoadsOnceForAllAndKeepsNoFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache, loads, failure := New[int, int](1), 0, errors.New("no")
		load := func(context.Context) (int, error) {
			loads++
			time.Sleep(time.Second)
			return 0, failure
		}
		var group sync.WaitGroup
		for range 5 {
			group.Go(func() {
				if _, _, err := cache.Get(t.Context(), 1, 1, load); !errors.Is(err, failure) {
					t.Errorf("error %v", err)
				}
			})
		}
		group.Wait()
		if _, _, _ = cache.Get(t.Context(), 1, 1, load); loads != 2 {
			t.Errorf("%d loads, want one for the five and one after", loads)
		}
	})
}

func TestALoadThatNobodyAwaitsIsCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		var cancelled atomic.Bool
		_, _, err := New[int, int](1).Get(ctx, 1, 1, func(ctx context.Context) (int, error) {
			<-ctx.Done()
			cancelled.Store(true)
			return 0, ctx.Err()
		})
		if synctest.Wait(); err == nil || !cancelled.Load() {
			t.Errorf("error %v, cancelled %v", err, cancelled.Load())
		}
	})
}

func TestAValueReleasedAfterCloseIsClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache := New[int, *thing](1)
		value, release, _ := cache.Get(t.Context(), 1, 1, func(context.Context) (*thing, error) { return &thing{}, nil })
		cache.Close()
		release()
		if synctest.Wait(); !value.closed.Load() {
			t.Error("it is still open")
		}
	})
}
