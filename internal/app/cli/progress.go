package cli

import (
	"cmp"
	"fmt"
	"io"
	"runtime/debug"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/ebb-sampler/ebb"
)

// logEvery is how often progress gets a line of its own where there is no terminal.
const logEvery = 5 * time.Second

// A bar shows how far a long task has come: drawn on a terminal, and otherwise
// as a line now and then. A quick task shows nothing.
type bar struct {
	began, last time.Time
	drawn       *progressbar.ProgressBar
	gcPercent   int // to restore after reading
}

// progress is an [ebb.Engine].Progress.
func (c *console) progress(p ebb.Progress) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bar == nil {
		c.bar = &bar{began: time.Now(), last: time.Now()}
	}
	if p.Task == "reading" {
		c.bar.collectEarly(!p.Ended)
	}
	switch {
	case p.Ended:
		c.bar.clear()
		c.bar = nil
	case !*c.quiet && (!c.showsRows || p.Unit != "rows"):
		c.bar.show(c.stderr, p)
	}
}

// collectEarly sets the garbage collector for reading, or back. Each row of text
// leaves garbage, and columns hold no pointers to trace: collecting early costs
// little and nearly halves the peak. It is a program's to set, and not a library's.
func (b *bar) collectEarly(on bool) {
	if on && b.gcPercent == 0 {
		b.gcPercent = debug.SetGCPercent(10)
	} else if !on {
		debug.SetGCPercent(b.gcPercent)
	}
}

func (b *bar) show(w io.Writer, p ebb.Progress) {
	switch {
	case time.Since(b.began) < 300*time.Millisecond:
	case b.drawn != nil:
		_ = b.drawn.Set64(p.Done)
	case isTerminal(w):
		b.drawn = progressbar.NewOptions64(cmp.Or(p.Total, -1),
			progressbar.OptionSetWriter(w), progressbar.OptionSetDescription(p.Task),
			progressbar.OptionShowCount(), progressbar.OptionSetWidth(30), progressbar.OptionClearOnFinish(),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetSpinnerChangeInterval(0))
		_ = b.drawn.Set64(p.Done)
	case time.Since(b.last) >= logEvery:
		b.last = time.Now()
		of := ""
		if p.Total > 0 {
			of = fmt.Sprintf(" of %d", p.Total)
		}
		fmt.Fprintf(w, "%s: %d%s %s\n", p.Task, p.Done, of, p.Unit)
	}
}

func (b *bar) clear() {
	if b != nil && b.drawn != nil {
		_ = b.drawn.Clear()
	}
}
