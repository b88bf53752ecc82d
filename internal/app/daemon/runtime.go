package daemon

import "runtime"

// spareProcessor lets the system's scheduler run the connection at once. With every
// processor computing, a reply would wait for a whole step before it is sent. Call
// it after the stages have counted their slots.
func spareProcessor() (undo func()) {
	before := runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 1)
	return func() { runtime.GOMAXPROCS(before) }
}
