package mlp

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// spinTime is how long a core looks for more to do before it sleeps. An update has two
// short rounds, and waking a core for each would cost a tenth of the time.
const spinTime = 300 * time.Microsecond

// A pool of workers shares out rounds of tasks, one round at a time, among its cores.
type pool struct {
	current atomic.Pointer[round]
	awake   []atomic.Bool // for each core; the caller is core 0
}

type round struct {
	do         func(core, task int)
	tasks      int
	next, done atomic.Int64
	unfinished sync.WaitGroup
}

func newPool(cores int) *pool { return &pool{awake: make([]atomic.Bool, cores)} }

// run calls do(core, task) for each of n tasks.
func (c *pool) run(n int, do func(core, task int)) {
	r := &round{do: do, tasks: n}
	r.unfinished.Add(n)
	c.current.Store(r)
	for core := 1; core < min(len(c.awake), n); core++ {
		woken := c.awake[core].CompareAndSwap(false, true)
		if woken {
			go c.serve(core)
		}
	}
	r.work(0)
	spinUntil(func() bool { return r.done.Load() == int64(n) })
	r.unfinished.Wait()
}

func (c *pool) serve(core int) {
	defer c.awake[core].Store(false)
	for r := c.current.Load(); ; r = c.current.Load() {
		r.work(core)
		if !spinUntil(func() bool { return c.current.Load() != r }) {
			return
		}
	}
}

// spinUntil reports whether something comes true within the spin time.
func spinUntil(holds func() bool) bool {
	for since := time.Now(); !holds(); runtime.Gosched() {
		if time.Since(since) > spinTime {
			return false
		}
	}
	return true
}

func (r *round) work(core int) {
	for task := int(r.next.Add(1)) - 1; task < r.tasks; task = int(r.next.Add(1)) - 1 {
		r.do(core, task)
		r.done.Add(1)
		r.unfinished.Done()
	}
}
