package cli

import (
	"cmp"
	"context"

	"github.com/ebb-sampler/ebb"
)

type trainCommand struct {
	Data      string `arg:"" help:"A table, a database, or an .npy file of points."`
	Output    string `short:"o" required:"" placeholder:"MODEL.safetensors" help:"File to write."`
	Width     count  `group:"Network" placeholder:"N" help:"Units in a hidden layer. This and the next three are chosen from the data by default."`
	Depth     count  `group:"Network" placeholder:"N" help:"Hidden layers."`
	Updates   count  `group:"Network" placeholder:"N" help:"Updates of the weights, at most."`
	Minibatch count  `group:"Network" placeholder:"N" help:"Rows in an update."`
	Seed      uint64 `placeholder:"N" help:"The same seed gives the same bytes. The default is 0."`

	SpectralNorm bool `group:"Network" help:"Keep each matrix's spectral norm at most 1, which gives 'ebb bound' a small certified Lipschitz constant at a cost in accuracy. For points only."`
	privacyFlags
	relationFlags
	dataFlags
}

func (*trainCommand) Help() string {
	return "Example:\n\n  ebb train orders.csv -o orders.safetensors"
}

func (t *trainCommand) Run(ctx context.Context, c *console) error {
	read, readErr := t.options()
	o, err := t.trainOptions(t.Data)
	if err := cmp.Or(readErr, err, t.relate(t.Data, &o)); err != nil {
		return err
	}
	o.Width, o.Depth, o.Updates, o.Minibatch = t.Width.int(), t.Depth.int(), t.Updates.int(), t.Minibatch.int()
	o.Seed, o.SpectralNorm = t.Seed, t.SpectralNorm
	return c.newEngine().Untrained(ebb.Input{Path: t.Data, Read: read, Keys: t.Key}, o).Save(ctx, t.Output)
}
