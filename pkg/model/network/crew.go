package network

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// linger is how long a core looks for more to do before it sleeps. An update has two
// short rounds, and waking a core for each would cost a tenth of the time.
const linger = 300 * time.Microsecond

// A crew shares out rounds of tasks, one round at a time, among its cores.
type crew struct {
	current atomic.Pointer[round]
	awake   []atomic.Bool // for each core; the caller is core 0
}

type round struct {
	do         func(core, task int)
	tasks      int
	next, done atomic.Int64
	unfinished sync.WaitGroup
}

func newCrew(cores int) *crew { return &crew{awake: make([]atomic.Bool, cores)} }

// run calls do(core, task) for each of n tasks.
func (c *crew) run(n int, do func(core, task int)) {
	r := &round{do: do, tasks: n}
	r.unfinished.Add(n)
	c.current.Store(r)
	for core := 1; core < min(len(c.awake), n); core++ {
		if c.awake[core].CompareAndSwap(false, true) {
			go c.help(core)
		}
	}
	r.work(0)
	soon(func() bool { return r.done.Load() == int64(n) })
	r.unfinished.Wait()
}

func (c *crew) help(core int) {
	defer c.awake[core].Store(false)
	for r := c.current.Load(); ; r = c.current.Load() {
		r.work(core)
		if !soon(func() bool { return c.current.Load() != r }) {
			return
		}
	}
}

// soon reports whether something comes true while a core lingers.
func soon(holds func() bool) bool {
	for since := time.Now(); !holds(); runtime.Gosched() {
		if time.Since(since) > linger {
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
