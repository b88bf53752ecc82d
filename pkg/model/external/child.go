package external

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// patience is how long a child may be silent before that is mentioned.
	patience = 30 * time.Second
	// grace is how long a child that has no pipes left gets to exit by itself.
	grace = 2 * time.Second
)

// A child is one run of a command. It reads requests from descriptor 3 and
// writes replies to 4, so that nothing that it prints can mix with them.
type child struct {
	command           Command
	process           *exec.Cmd
	requests, replies *os.File
	printed           *tail
	exited            chan struct{}
	broken, hung      atomic.Bool

	mu          sync.Mutex
	sent, heard chan struct{} // closed when the latest call is written, and answered
}

// A stopError says how a child ended.
type stopError struct {
	error
	hung bool
}

// errNotReached is the error of a call that was behind the one that a child stopped over.
var errNotReached = errors.New("the process stopped over an earlier call")

// startChild runs a command and reads its greeting.
func startChild(ctx context.Context, command Command) (*child, identity, error) {
	c := &child{command: command, printed: &tail{copy: command.Output}, exited: make(chan struct{}), sent: make(chan struct{})}
	close(c.sent)
	c.heard = c.sent
	if err := c.start(); err != nil {
		return nil, identity{}, err
	}
	spare := context.AfterFunc(ctx, c.kill)
	unwatch := c.watch("start")
	id, err := readGreeting(c.replies)
	unwatch()
	switch {
	case !spare():
		err = ctx.Err()
	case err == nil:
		return c, id, nil
	case !errors.Is(err, errProtocol):
		err = fmt.Errorf("it served no model: %w", c.end())
	}
	c.dismiss()
	return nil, identity{}, err
}

func (c *child) start() error {
	theirRequests, requests, err := os.Pipe()
	if err != nil {
		return err
	}
	defer theirRequests.Close()
	replies, theirReplies, err := os.Pipe()
	if err != nil {
		return errors.Join(err, requests.Close())
	}
	defer theirReplies.Close()

	c.requests, c.replies = requests, replies
	c.process = exec.Command("sh", "-c", c.command.Line)
	// The cluster's credentials are no business of a model's.
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "EBB_NATS") })
	// Left alone, glibc hands a network's activations back to the system after every
	// call, and faults them in again. The user's own settings come later, and win.
	keepHeap := []string{"MALLOC_MMAP_THRESHOLD_=33554432", "MALLOC_TRIM_THRESHOLD_=268435456"}
	c.process.Env = slices.Concat(keepHeap, env, []string{fmt.Sprint("EBB_MODEL_PROTOCOL=", version), "PYTHONUNBUFFERED=1"})
	c.process.ExtraFiles = []*os.File{theirRequests, theirReplies}
	c.process.Stdout, c.process.Stderr = c.printed, c.printed
	c.process.WaitDelay = 200 * time.Millisecond // for what it started, which may hold its output open
	if err := startGroup(c.process); err != nil {
		return errors.Join(err, requests.Close(), replies.Close())
	}
	go func() {
		_ = c.process.Wait()
		killGroup(c.process.Process)
		close(c.exited)
		_ = requests.Close()
		time.AfterFunc(grace, func() { _ = replies.Close() }) // what it wrote last may be unread
	}()
	return nil
}

// call sends a request as soon as the one before it is sent, and returns its prediction.
func (c *child) call(r request) ([]byte, error) {
	sent, heard := make(chan struct{}), make(chan struct{})
	c.mu.Lock()
	sentBefore, heardBefore := c.sent, c.heard
	c.sent, c.heard = sent, heard
	c.mu.Unlock()
	go func() {
		defer close(sent)
		<-sentBefore
		_, _ = c.requests.Write(r.frame) // if this fails, no reply comes
	}()

	defer close(heard)
	<-heardBefore
	if c.broken.Load() {
		return nil, errNotReached
	}
	unwatch := c.watch("answer")
	prediction, err := readReply(c.replies, r)
	unwatch()
	if _, sound := errors.AsType[refusal](err); sound || err == nil {
		return prediction, err
	}
	c.broken.Store(true)
	if errors.Is(err, errProtocol) {
		c.kill()
		return nil, err
	}
	return nil, c.end()
}

// watch kills the child unless the function returned is called in time.
func (c *child) watch(task string) (stop func()) {
	mention := time.AfterFunc(patience, func() {
		fmt.Fprintf(c.command.Output, "waiting for %.80q to %s, for at most %v\n", c.command.Line, task, c.command.Timeout)
	})
	limit := time.AfterFunc(c.command.Timeout, func() {
		c.hung.Store(true)
		c.kill()
	})
	return func() {
		mention.Stop()
		limit.Stop()
	}
}

func (c *child) alive() bool { return !c.broken.Load() && !c.hasExited() }

func (c *child) hasExited() bool {
	select {
	case <-c.exited:
		return true
	default:
		return false
	}
}

func (c *child) kill() {
	if !c.hasExited() {
		killGroup(c.process.Process)
	}
}

// dismiss closes the child's requests, which tells it to exit, and sees that it does.
func (c *child) dismiss() {
	_ = c.requests.Close()
	defer time.AfterFunc(grace, c.kill).Stop()
	<-c.exited
}

// end dismisses the child and says how it ended.
func (c *child) end() *stopError {
	c.dismiss()
	how := c.process.ProcessState.String()
	if c.hung.Load() {
		how = fmt.Sprintf("silent for %v, its exec timeout", c.command.Timeout)
	}
	return &stopError{fmt.Errorf("%s, after printing %s", how, cmp.Or(c.printed.lastLine(), "nothing")), c.hung.Load()}
}

// A tail copies what a child prints, and keeps the end of it.
type tail struct {
	copy io.Writer
	end  []byte
}

func (t *tail) Write(p []byte) (int, error) {
	const kept = 1000
	t.end = append(t.end, p...)
	t.end = t.end[max(0, len(t.end)-kept):]
	_, _ = t.copy.Write(p) // a full log must not stop the model
	return len(p), nil
}

// lastLine returns, in quotes, the last line that has any text. The child must have exited.
func (t *tail) lastLine() string {
	text := strings.TrimSpace(string(t.end))
	if text == "" {
		return ""
	}
	return fmt.Sprintf("%q", text[strings.LastIndexAny(text, "\r\n")+1:])
}
