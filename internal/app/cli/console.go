package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync"

	"golang.org/x/term"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/app/command"
	"github.com/ebb-sampler/ebb/internal/wait"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

// A console is where a command writes: results to stdout, all else to stderr.
type console struct {
	stdout, stderr io.Writer
	quiet          *bool
	showsRows      bool // stdout is a terminal, and the rows on it show the progress

	mu  sync.Mutex
	bar *bar // of the task in hand, if any
}

// newEngine returns an engine that reports to the console.
func (c *console) newEngine() *ebb.Engine {
	return &ebb.Engine{
		Grids: solver.UserCache(), Progress: c.progress,
		Note: func(text fmt.Stringer) { c.note("%v", text) },
		Warn: func(text fmt.Stringer) { c.warn("%v", text) },
	}
}

// note prints one line for the user, unless they asked for quiet.
func (c *console) note(format string, a ...any) {
	if !*c.quiet {
		c.warn(format, a...)
	}
}

// warn prints one line that even a user who asked for quiet must see. It takes
// the place of the bar, which the next update draws again.
func (c *console) warn(format string, a ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.bar.clear()
	fmt.Fprintln(c.stderr, command.Sprintf(format, a...))
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// A pipe is standard output. Its reader may be slow, which must not delay an
// interrupt, or gone, which is no failure.
type pipe struct {
	ctx context.Context
	w   io.Writer
}

func (p pipe) Write(b []byte) (int, error) {
	n, err := wait.Call(p.ctx, func() (int, error) { return p.w.Write(b) })
	if isClosedPipe(err) {
		err = advice.Mark(ebb.ErrEnough, command.ErrPipeClosed)
	}
	return n, err
}
