package stages

import (
	"context"
	"fmt"

	"github.com/ebb-sampler/ebb/internal/lru"
	"github.com/ebb-sampler/ebb/pkg/messages"
)

// smallCache bounds the bytes of plans, or of codecs, that a worker keeps.
const smallCache = 32 << 20

// load returns what fill makes of a blob, from a cache if it has been made before.
// The value is shared, and needs no closing.
func load[T any](ctx context.Context, w *worker, cache *lru.Cache[messages.Blob, *T], blob messages.Blob, fill func(context.Context, *T) error) (*T, error) {
	value, release, err := cache.Get(ctx, blob, blob.Size, func(ctx context.Context) (*T, error) {
		value := new(T)
		return value, w.guard(func() error { return fill(ctx, value) })
	})
	if err == nil {
		release()
	}
	return value, err
}

// plan returns a stored plan.
func (w *worker) plan(ctx context.Context, blob messages.Blob) (*messages.Plan, error) {
	plan, err := load(ctx, w, w.plans, blob, func(ctx context.Context, plan *messages.Plan) error {
		return w.broker.DecodeBlob(ctx, blob, plan)
	})
	if err != nil {
		return nil, fmt.Errorf("the job's plan: %w", err)
	}
	return plan, nil
}
