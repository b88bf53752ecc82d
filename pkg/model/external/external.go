// Package external serves a model that a child process evaluates, such as a
// PyTorch module behind python/ebb_model.py. docs/models.md has the protocol.
//
// Only the caller of [Start] chooses the command. A job names the model, and
// pins its fingerprint.
package external

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/model"
)

// defaultTimeout is how long a child may take to start, or over one call.
const defaultTimeout = 5 * time.Minute

const (
	// inFlight is the number of calls that a child holds: one to work on, and
	// the next at hand when that is done.
	inFlight = 2
	// maxStops is how often a child may stop over one call before the call fails.
	maxStops = 3
)

// A Command says how to run a model's process.
type Command struct {
	Line    string        // for sh -c
	Timeout time.Duration // to start, or over one call; the default is 5 minutes
	// Output, if it is not nil, gets what the child prints, and a line when the
	// child is slow or has stopped. It must be safe for concurrent use.
	Output io.Writer
}

// A Model is a [model.Served] that a child process evaluates. A child that stops
// or hangs is started again, and asked again.
type Model struct {
	model.Served // its fingerprint covers the child's own, and all that the child says of its model
	command      Command
	room         chan struct{} // has an element for each call in flight

	life  context.Context
	close context.CancelFunc

	mu    sync.Mutex
	child *child
}

// Start runs a command and waits until it has described its model, or until ctx
// ends. The caller closes the model.
func Start(ctx context.Context, command Command) (*Model, error) {
	command.Timeout, command.Output = cmp.Or(command.Timeout, defaultTimeout), cmp.Or(command.Output, io.Discard)
	c, id, err := startChild(ctx, command)
	if err != nil {
		return nil, fmt.Errorf("%.80q: %w", command.Line, err)
	}
	m := &Model{command: command, child: c, room: make(chan struct{}, inFlight)}
	m.life, m.close = context.WithCancel(context.Background())
	m.Served, err = id.served(m.send)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%.80q: %w", command.Line, err), m.Close())
	}
	return m, nil
}

// Revive implements [model.Revivable].
func (m *Model) Revive() error {
	_, err := m.liveChild()
	return err
}

// Close ends the child and whatever that has started.
func (m *Model) Close() error {
	m.close()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.child.dismiss()
	return nil
}

// send is a [sender]. A call that was sent runs to its end even if
// ctx does not, since replies come in order; so it shares no memory with its caller.
func (m *Model) send(ctx context.Context, dst []byte, request request) error {
	select {
	case m.room <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	var prediction []byte
	done := make(chan error, 1)
	go func() {
		var err error
		prediction, err = m.persist(ctx, request)
		<-m.room
		done <- err
	}()
	select {
	case err := <-done:
		if err != nil {
			return fmt.Errorf("model %s: %w", m.Name(), err)
		}
		copy(dst, prediction)
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// persist makes a call, in one child after another while they stop.
func (m *Model) persist(ctx context.Context, r request) ([]byte, error) {
	for stops := 0; ctx.Err() == nil; {
		c, err := m.liveChild()
		if err != nil {
			return nil, advice.Mark(model.ErrDown, err)
		}
		prediction, err := c.call(r)
		if errors.Is(err, errNotReached) {
			continue
		}
		stop, stopped := errors.AsType[*stopError](err)
		if !stopped {
			return prediction, err
		}
		// A hang is dear to repeat, so it gets one more try only.
		stops++
		if stops == maxStops || stop.hung && stops > 1 {
			return nil, fmt.Errorf("its process stopped %d times over the same rows: %w", stops, err)
		}
	}
	return nil, ctx.Err()
}

// liveChild returns the child, after replacing it if it has stopped.
func (m *Model) liveChild() (*child, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.life.Err() != nil {
		return nil, errors.New("it is closed")
	}
	if m.child.alive() {
		return m.child, nil
	}
	fmt.Fprintf(m.command.Output, "starting model %s again: %v\n", m.Name(), m.child.end())
	c, id, err := startChild(m.life, m.command)
	if err != nil {
		return nil, fmt.Errorf("its process stopped, and did not start again: %w", err)
	}
	if id.name != m.Name() || id.fingerprint != m.Fingerprint() {
		c.dismiss()
		return nil, fmt.Errorf("its process stopped, and came back as %s@%s and not %s@%s: restart the scorer to serve the new model",
			id.name, id.fingerprint, m.Name(), m.Fingerprint())
	}
	m.child = c
	return c, nil
}
