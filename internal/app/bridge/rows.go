package bridge

import (
	"cmp"
	"context"
	"io"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/files"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/arrow"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

// output returns where the rows of a request go.
func (r *request) output(out io.Writer) *ebb.Output {
	rows := &ebb.Output{Writer: out, Format: r.Format}
	if r.Format == "" {
		rows.NewSink = func(w io.Writer, schema *table.Schema, _ int64) (table.Sink, error) {
			return arrow.NewSink(w, schema, r.Text[""]...)
		}
	}
	return rows
}

func (s *Server) sample(ctx context.Context, r *request, out io.Writer) (any, error) {
	m, err := s.model(r.Model)
	if err == nil {
		_, err = s.inputsAndArrays(ctx, r, 0)
	}
	if err != nil {
		return nil, err
	}
	_, err = m.engine.Sample(ctx, m.Model, r.output(out), r.Sample)
	return nil, err
}

// A drawn database lists the tables that were sent, in their order, and counts the rows of all.
type drawn struct {
	Sent []string         `json:"sent"`
	Rows map[string]int64 `json:"rows"`
}

func (s *Server) sampleTables(ctx context.Context, r *request, _ io.Writer) (any, error) {
	m, err := s.model(r.Model)
	if err != nil {
		return nil, err
	}
	var sent []string
	if r.To.Name == "" {
		r.To.NewSink = func(c *database.Catalog) (database.Sink, error) {
			return files.PerTable(c, func(name string, schema *table.Schema) (table.Sink, error) {
				sent = append(sent, name)
				return arrow.NewSink(dataWriter{s.events, name}, schema, r.Text[name]...)
			}), nil
		}
	}
	result, err := m.engine.SampleDatabase(ctx, m.Model, r.To, r.Tables)
	return drawn{sent, result.Tables}, err
}

func (s *Server) impute(ctx context.Context, r *request, out io.Writer) (any, error) {
	in, err := s.inputsAndArrays(ctx, r, 1)
	if err != nil {
		return nil, err
	}
	engine := s.Engine
	if r.Model != "" {
		m, err := s.model(r.Model)
		if err != nil {
			return nil, err
		}
		r.Impute.Model, engine = m.Model, m.engine
	}
	r.Impute.Train = r.Train
	return engine.Impute(ctx, in[0], &ebb.Output{Writer: out, Format: cmp.Or(r.Format, formats.Format(arrow.Stream.Name))}, r.Impute)
}
