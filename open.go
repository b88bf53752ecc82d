package ebb

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/wait"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/external"
	"github.com/ebb-sampler/ebb/pkg/model/kinds"
	"github.com/ebb-sampler/ebb/pkg/relational"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

// OpenOptions are those of [Engine.Open]. They apply only to data.
type OpenOptions struct {
	Read  table.ReadOptions
	Keys  []string // see [Input]
	Train TrainOptions
}

// IsModel reports whether [Engine.Open] takes a name for a model's, and not for a data file's.
func IsModel(name string) bool { return kinds.IsModel(name) || isONNX(name) }

// IsDatabase reports whether [Engine.Open] takes a name for related tables, or for a model of them.
func IsDatabase(name string, read table.ReadOptions) bool {
	if !IsModel(name) {
		return Input{Path: name, Read: read}.isDatabase()
	}
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	return model.PeekKind(file) == relational.KindName
}

func isONNX(name string) bool { return strings.EqualFold(filepath.Ext(name), ".onnx") }

// Open returns the model that a name stands for: a built-in one such as "ring8",
// a .yaml or .json spec, or a .safetensors file. Any other file, or a database,
// holds data, and gives an [Engine.Untrained] model.
func (e *Engine) Open(ctx context.Context, name string, o OpenOptions) (*Model, error) {
	if in := (Input{Path: name, Read: o.Read, Keys: o.Keys}); !IsModel(name) && in.isDatabase() {
		return e.Untrained(in, o.Train), nil
	}
	if isONNX(name) {
		return nil, fmt.Errorf("%s does not say how it was trained: name a .yaml spec of kind onnx, with its file and scheduler", name)
	}
	if !IsModel(name) {
		_, err := os.Stat(name)
		switch {
		case err == nil || name == "-":
			return e.Untrained(Input{Path: name, Read: o.Read, Keys: o.Keys}, o.Train), nil
		case formats.IsData(name):
			return nil, wording.InFile(name, err)
		}
		return nil, advice.Mark(fs.ErrNotExist, fmt.Errorf("%s is neither a file nor a built-in model, such as ring8", name))
	}
	m, err := wait.Call(ctx, func() (*Model, error) { return e.openModel(ctx, name) })
	if err != nil {
		return nil, err
	}
	m.Name, m.path = name, name
	return m, nil
}

func (e *Engine) openModel(ctx context.Context, name string) (*Model, error) {
	file, err := kinds.ReadFile(name)
	if err != nil {
		return nil, err
	}
	if file != nil {
		m, err := LoadModel(file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		return m, nil
	}
	opened, err := kinds.OpenWith(name, func(r external.Reference) (model.Model, error) { return e.findServed(ctx, r) })
	if err != nil {
		return nil, err
	}
	return NewModel(opened), nil
}

// LoadModel returns the model in a file: of rows that stand alone, of related ones, or of both.
func LoadModel(file *model.File) (*Model, error) {
	m := &Model{Name: "the model"}
	if file.Kind != relational.KindName {
		opened, err := kinds.FromFile(file)
		if err != nil {
			return nil, err
		}
		m = NewModel(opened)
	}
	tables, err := relational.Load(file)
	if tables != nil {
		m.related = &related{Model: tables}
	}
	return m, err
}

// RelatedColumns returns the columns of a database's new tables, by the table's name. For one table whose
// subjects recur the name is empty, and the levels may differ from those of its rows that stand alone.
func (m *Model) RelatedColumns(ctx context.Context) (map[string][]table.Column, error) {
	plan, err := m.plan(ctx)
	if plan == nil {
		return nil, err
	}
	schemas := plan.Schemas()
	if plan.Joined {
		return map[string][]table.Column{"": schemas[len(schemas)-1].Columns}, nil
	}
	all := map[string][]table.Column{}
	for t, described := range plan.Catalog.Tables {
		all[described.Name] = described.SchemaOr(schemas[t]).Columns
	}
	return all, nil
}

// findServed returns the model that a spec of kind external names.
func (e *Engine) findServed(ctx context.Context, r external.Reference) (model.Model, error) {
	if e.Cluster != nil {
		return e.Cluster.Served(ctx, r.Name, r.Fingerprint, e.waiting)
	}
	var names []string
	for _, m := range e.Served {
		if m.Name() == r.Name && (r.Fingerprint == "" || r.Fingerprint == m.Fingerprint()) {
			return m, nil
		}
		names = append(names, m.Name()+"@"+m.Fingerprint())
	}
	if len(names) > 0 {
		return nil, advice.Mark(ErrNotServed, wrongOptions("the spec names another model than %s serves, which is %s", advice.Field("Served"), wording.ListAll(names)))
	}
	return nil, advice.Mark(ErrNotServed, advice.Errorf("model %s is served by a program: sample it with %s, or on a cluster that has it with %s",
		r.Name, advice.Field("Served"), advice.Field("Cluster")))
}
