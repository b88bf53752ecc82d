// Package parallel shares a loop among the cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Chunks calls f on each run of size indices in [0, n), and waits for all. The
// runs do not depend on the number of cores, so neither need the results.
func Chunks(n, size int, f func(first, end int)) {
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), (n+size-1)/size) {
		workers.Go(func() {
			for {
				first := int(taken.Add(int64(size))) - size
				if first >= n {
					return
				}
				f(first, min(first+size, n))
			}
		})
	}
	workers.Wait()
}

// Each calls f on each index in [0, n), and waits for all.
func Each(n int, f func(i int)) {
	Chunks(n, 1, func(i, _ int) { f(i) })
}
