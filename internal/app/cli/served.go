package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/ebb-sampler/ebb/internal/app/command"
	"github.com/ebb-sampler/ebb/internal/app/daemon"
	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/external"
)

// openEngine reaches the cluster that the flags name. If they name none, the
// engine has the models of --exec and no client. The caller defers close.
func openEngine(ctx context.Context, c *console, flags command.NATSFlags, runtime *daemon.RuntimeFlags) (*engine, error) {
	if flags.URL != "" {
		if len(runtime.Exec) > 0 {
			return nil, command.Usage("a job on a cluster cannot bring a command: give --exec to a scorer, and name its model in a spec of kind external")
		}
		return connect(ctx, flags)
	}
	output := c.stderr
	if *c.quiet {
		output = io.Discard
	}
	served, err := runtime.Start(ctx, output)
	if err != nil {
		return nil, errors.Join(err, runtime.Close())
	}
	return &engine{served: served, close: func() { _ = runtime.Close() }}, nil
}

// openModel is the function of that name, which also finds the models that the
// engine's scorers serve. No name stands for the model of the only --exec.
func (e *engine) openModel(ctx context.Context, c *console, name string, flags tableFlags, check func(*codec.Codec) error) (m model.Model, trained bool, err error) {
	if name == "" && len(e.served) > 1 {
		return nil, false, command.Usage("there is more than one --exec: name a model in a spec of kind external")
	}
	if name != "" || len(e.served) == 0 {
		return openModel(ctx, c, name, flags, check, func(r external.Reference) (model.Model, error) { return e.find(ctx, c, r) })
	}
	if check != nil {
		err = check(e.served[0].Codec())
	}
	return e.served[0], false, err
}

func (e *engine) find(ctx context.Context, c *console, r external.Reference) (model.Model, error) {
	if e.conn != nil {
		return e.Served(ctx, r.Name, r.Fingerprint, func(reason string) { c.warn("waiting: %s", reason) })
	}
	if len(e.served) == 0 {
		return nil, fmt.Errorf("model %s is served by a program: sample it with --exec, or on a cluster that has it with --nats", r.Name)
	}
	var names []string
	for _, m := range e.served {
		if m.Name() == r.Name && (r.Fingerprint == "" || r.Fingerprint == m.Fingerprint()) {
			return m, nil
		}
		names = append(names, m.Name()+"@"+m.Fingerprint())
	}
	return nil, command.Usage("the spec names another model than --exec serves, which is %s", quoteAll(names))
}
