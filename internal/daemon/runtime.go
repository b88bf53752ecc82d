package daemon

import "runtime"

// tuneRuntime suits Go's runtime to a process that computes on every core while
// it passes many messages. Call it after the stages have counted their slots.
func tuneRuntime() (undo func()) {
	// With every processor computing, a reply would wait for a whole step before it
	// is sent. One more lets the system's scheduler run the connection at once.
	before := runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 1)
	// A stage's live heap is so small that a few dozen messages would start a
	// collection. Memory that is never touched raises that threshold at no cost.
	ballast := make([]byte, 16<<20)
	return func() {
		runtime.KeepAlive(ballast)
		runtime.GOMAXPROCS(before)
	}
}
