package stores

import (
	"context"

	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// named is a sink whose errors name its database.
type named struct {
	database.Sink
	name string
}

func (n named) Begin(ctx context.Context, schemas []*table.Schema) ([]database.Held, error) {
	held, err := n.Sink.Begin(ctx, schemas)
	return held, explain(n.name, err)
}

func (n named) Write(ctx context.Context, table int, rows *table.Frame) error {
	return explain(n.name, n.Sink.Write(ctx, table, rows))
}

func (n named) Copy(ctx context.Context, table int, rows *table.Frame) error {
	return explain(n.name, n.Sink.Copy(ctx, table, rows))
}

func (n named) Commit(ctx context.Context) error { return explain(n.name, n.Sink.Commit(ctx)) }
