package cli

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/ebb-sampler/ebb/internal/app/command"
	"github.com/ebb-sampler/ebb/internal/atomicfile"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/network"
	"github.com/ebb-sampler/ebb/pkg/table"
)

type trainCommand struct {
	Data      string `arg:"" help:"A table, or an .npy file of points."`
	Output    string `short:"o" required:"" placeholder:"MODEL.safetensors" help:"File to write."`
	Width     count  `placeholder:"N" help:"Units in a hidden layer. This and the next three are chosen from the data by default."`
	Depth     count  `placeholder:"N" help:"Hidden layers."`
	Updates   count  `placeholder:"N" help:"Updates of the weights, at most."`
	Minibatch count  `placeholder:"N" help:"Rows in an update."`
	Seed      uint64 `placeholder:"N" help:"The same seed gives the same bytes. The default is 0."`

	SpectralNorm bool `help:"Keep each matrix's spectral norm at most 1, which gives 'ebb bound' a small certified Lipschitz constant at a cost in accuracy. For points only."`
	tableFlags
}

func (*trainCommand) Help() string {
	return "Example:\n\n  ebb train orders.csv -o orders.safetensors"
}

func (t *trainCommand) Run(ctx context.Context, c *console) error {
	file, err := createModelFile(t.Output, t.Data)
	if err != nil {
		return err
	}
	defer file.Discard()
	rows, err := t.read(ctx, c, t.Data)
	if err != nil {
		return err
	}
	m, err := train(ctx, c, rows, network.Options{
		Width: int(t.Width), Depth: int(t.Depth), Updates: int(t.Updates), Minibatch: int(t.Minibatch), Seed: t.Seed,
		SpectralNorm: t.SpectralNorm,
	})
	if err != nil {
		return err
	}
	return saveModel(file, m)
}

// train fits a network, showing progress.
func train(ctx context.Context, c *console, rows *table.Frame, o network.Options) (*network.Model, error) {
	bar := c.progress("training", "updates")
	defer bar.stop()
	o.Progress = func(p network.Progress) { bar.set(int64(p.Update), int64(p.Updates)) }
	m, err := network.Train(ctx, rows, o)
	if err != nil {
		return nil, err
	}
	c.note("trained on %d rows of %d columns in %v", rows.Rows, rows.Schema.Width(), bar.stop())
	if h := m.History(); h.Updates < o.Updates {
		c.note("kept the model of update %d of %d: later ones fitted the %d held-out rows worse", h.Updates, h.Planned, h.HeldOut)
	}
	return m, nil
}

// createModelFile starts a model file, under a name by which it can be opened again.
func createModelFile(path string, inputs ...string) (*atomicfile.File, error) {
	if !strings.EqualFold(filepath.Ext(path), ".safetensors") {
		return nil, command.Usage("the name of a model file ends in .safetensors, and %s does not", path)
	}
	return createFile(path, inputs...)
}

func saveModel(file *atomicfile.File, m model.Stored) error {
	data, err := m.File().MarshalBinary()
	if err != nil {
		return err
	}
	if _, err := file.Write(data); err != nil {
		return err
	}
	return file.Commit()
}
