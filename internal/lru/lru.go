// Package lru is a cache of things that are dear to load and may need closing.
package lru

import (
	"container/list"
	"context"
	"io"
	"sync"
)

// A Cache keeps the most recently used values up to a total size. It loads a
// value once for all who ask together, keeps no failure, and evicts no value
// that is in use. An evicted value that is an io.Closer is closed.
type Cache[K comparable, V any] struct {
	limit int64

	mu      sync.Mutex
	closed  bool
	size    int64
	entries map[K]*entry[K, V]
	idle    list.List // of the entries that nobody uses, oldest first
}

type entry[K comparable, V any] struct {
	key    K
	size   int64
	users  int
	place  *list.Element
	cancel context.CancelFunc
	loaded chan struct{}
	value  V
	err    error
}

// New returns a cache whose idle values are evicted while it is over limit.
func New[K comparable, V any](limit int64) *Cache[K, V] {
	return &Cache[K, V]{limit: limit, entries: map[K]*entry[K, V]{}}
}

// Get returns the value for key, calling load if there is none. The caller
// calls release when it has finished with a value. The context that load gets
// ends when nobody is waiting any more.
func (c *Cache[K, V]) Get(ctx context.Context, key K, size int64, load func(context.Context) (V, error)) (value V, release func(), err error) {
	c.mu.Lock()
	e, ok := c.entries[key]
	if !ok {
		e = c.begin(key, size, load)
	}
	if e.users++; e.place != nil {
		c.idle.Remove(e.place)
		e.place = nil
	}
	c.mu.Unlock()

	select {
	case <-e.loaded:
		err = e.err
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		c.release(e)
		return value, nil, err
	}
	return e.value, func() { c.release(e) }, nil
}

func (c *Cache[K, V]) begin(key K, size int64, load func(context.Context) (V, error)) *entry[K, V] {
	ctx, cancel := context.WithCancel(context.Background())
	e := &entry[K, V]{key: key, size: size, cancel: cancel, loaded: make(chan struct{})}
	c.entries[key] = e
	c.size += size
	go func() {
		defer close(e.loaded)
		e.value, e.err = load(ctx)
	}()
	return e
}

func (c *Cache[K, V]) release(e *entry[K, V]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e.users--; e.users > 0 {
		return
	}
	select {
	case <-e.loaded:
		if e.err == nil && !c.closed {
			e.place = c.idle.PushBack(e)
			// The last one used stays whatever its size, or it would be loaded for each use.
			for c.size > c.limit && c.idle.Len() > 1 {
				go c.evict(c.idle.Front().Value.(*entry[K, V]))()
			}
			return
		}
	default:
	}
	go c.evict(e)()
}

// evict forgets an entry, and returns the slow part of disposing of it.
func (c *Cache[K, V]) evict(e *entry[K, V]) (dispose func()) {
	delete(c.entries, e.key)
	c.size -= e.size
	if e.place != nil {
		c.idle.Remove(e.place)
	}
	return func() {
		e.cancel()
		<-e.loaded
		if closer, ok := any(e.value).(io.Closer); ok && e.err == nil {
			_ = closer.Close()
		}
	}
}

// Close evicts every value that is not in use, and the others as they are released.
func (c *Cache[K, V]) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	for c.idle.Len() > 0 {
		c.evict(c.idle.Front().Value.(*entry[K, V]))()
	}
}
