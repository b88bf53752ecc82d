package cli

import (
	"context"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// tableFlags are those of every command that reads a data file.
type tableFlags struct {
	Points bool `group:"Reading a table" help:"Read a numeric table as a cloud of points."`
}

func (f tableFlags) read(ctx context.Context, c *console, path string) (*table.Frame, error) {
	return interruptible(ctx, func() (*table.Frame, error) {
		return table.Read(path, table.ReadOptions{Points: f.Points, Note: func(text string) { c.note("%s", text) }})
	})
}
