package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

// A sink is a [database.Sink] with a [table.Sink] for each table.
type sink struct {
	catalog *database.Catalog
	open    func(ctx context.Context, t int, s *table.Schema) (table.Sink, error)
	commit  func(ctx context.Context) error // once the tables are closed
	discard func()

	tables []table.Sink
}

func parseFormat(f formats.Format) (formats.Format, error) {
	f, err := formats.ParseFormat(string(cmp.Or(f, formats.CSV)))
	if f == formats.NPY {
		return "", errors.New("related tables cannot be written as npy, which has no names of columns")
	}
	return f, err
}

func (s *sink) Begin(ctx context.Context, schemas []*table.Schema) ([]database.Held, error) {
	if len(schemas) != len(s.catalog.Tables) {
		return nil, errors.New("the schemas are not those of the catalog's tables")
	}
	for t, schema := range schemas {
		schema = s.catalog.Tables[t].SchemaOr(schema)
		err := schema.Validate()
		if err != nil {
			return nil, s.explain(t, err)
		}
		out, err := s.open(ctx, t, schema)
		if err != nil {
			return nil, s.explain(t, err)
		}
		s.tables = append(s.tables, out)
	}
	return make([]database.Held, len(schemas)), nil
}

func (s *sink) Write(ctx context.Context, t int, rows *table.Frame) error {
	return s.explain(t, s.tables[t].Write(ctx, rows))
}

func (s *sink) Copy(ctx context.Context, t int, rows *table.Frame) error {
	return s.Write(ctx, t, rows)
}

func (s *sink) Commit(ctx context.Context) error {
	for t, out := range s.tables {
		if err := out.Close(ctx); err != nil {
			return s.explain(t, err)
		}
	}
	return s.commit(ctx)
}

func (s *sink) Discard() { s.discard() }

func (s *sink) explain(t int, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("table %q: %w", s.catalog.Tables[t].Name, err)
}

// PerTable returns a sink that passes on each table's rows as they come. Its caller drops them unless Commit succeeds.
func PerTable(c *database.Catalog, open func(name string, s *table.Schema) (table.Sink, error)) database.Sink {
	return &sink{
		catalog: c,
		open:    func(_ context.Context, t int, s *table.Schema) (table.Sink, error) { return open(c.Tables[t].Name, s) },
		commit:  func(context.Context) error { return nil },
		discard: func() {},
	}
}
