package daemon

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/ebb-sampler/ebb/internal/app/command"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/catalog"
	"github.com/ebb-sampler/ebb/pkg/model/external"
	"github.com/ebb-sampler/ebb/pkg/model/onnx"
	"github.com/ebb-sampler/ebb/pkg/stages"
)

// ModelFlags are those of every process that has a scorer. The caller of Models calls Close.
type ModelFlags struct {
	ModelCache int64 `group:"Running" env:"EBB_MODEL_CACHE" default:"1000" placeholder:"MB" help:"Megabytes of models to keep loaded while no job uses them (default ${default})."`
	RuntimeFlags
}

// Models returns what the scorer is to evaluate.
func (f *ModelFlags) Models(ctx context.Context) (stages.Models, error) {
	served, err := f.Start(ctx, os.Stderr)
	return stages.Models{Kinds: catalog.Kinds(external.NotServed), Served: served, CacheBytes: max(1, min(f.ModelCache, 1<<40)*1e6)}, err
}

// RuntimeFlags say how a process evaluates networks that were trained elsewhere.
type RuntimeFlags struct {
	Exec        []string      `group:"Your own model" sep:"none" placeholder:"COMMAND" help:"Run a shell command that serves a model, such as 'python my_model.py'. May be repeated."`
	ExecTimeout time.Duration `group:"Your own model" env:"EBB_EXEC_TIMEOUT" default:"5m" help:"How long that command may take to start, or over one call."`
	Device      string        `group:"Your own model" env:"EBB_DEVICE" default:"cpu" help:"Where ONNX models run: cpu, cuda or cuda:N."`

	children []*external.Model
}

// Check refuses flags that are wrong, whether or not this process comes to use them.
func (f *RuntimeFlags) Check() error {
	if f.ExecTimeout <= 0 {
		return command.Usage("--exec-timeout must be above 0")
	}
	return onnx.CheckDevice(cmp.Or(f.Device, "cpu"))
}

// Start chooses the device and runs the commands, which print to output. The
// caller calls Close, even after an error.
func (f *RuntimeFlags) Start(ctx context.Context, output io.Writer) (served []model.Served, err error) {
	if err := f.Check(); err != nil {
		return nil, err
	}
	if err := onnx.UseDevice(cmp.Or(f.Device, "cpu")); err != nil {
		return nil, err
	}
	for _, line := range f.Exec {
		child, err := external.Start(ctx, external.Command{Line: line, Timeout: f.ExecTimeout, Output: output})
		if err != nil {
			return nil, err
		}
		f.children, served = append(f.children, child), append(served, child)
	}
	return served, nil
}

// Close ends the commands.
func (f *RuntimeFlags) Close() (err error) {
	for _, child := range f.children {
		err = errors.Join(err, child.Close())
	}
	return err
}
