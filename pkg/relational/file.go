package relational

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/tabular"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// KindName is the kind of a model file that holds a [Model].
const KindName = "database"

// version is that of the entry.
const version = 1

// An entry is the metadata of the file. Its tensors are bytes: a model file for each
// step, and the rows of each copied table.
type entry struct {
	Version int `json:"version"`
	*Model
}

func copyName(t int) string    { return "copy." + strconv.Itoa(t) }
func stepName(t, k int) string { return fmt.Sprintf("step.%d.%d", t, k) }

// Store adds the model to a file. That is of the kind [KindName] or, for one table whose subjects
// recur, the file of a model that draws its rows apart.
func (m *Model) Store(f *model.File) error {
	f.SetEntry(KindName, entry{version, m})
	var failure error
	keep := func(name string) func([]byte, error) {
		return func(data []byte, err error) {
			model.SetTensor(f, name, data, len(data))
			failure = cmp.Or(failure, err)
		}
	}
	for t, p := range m.Tables {
		if p.Copy != nil {
			keep(copyName(t))(p.copied.AppendBinary(nil))
		}
		for k, s := range p.steps() {
			keep(stepName(t, k))(s.model.File().MarshalBinary())
		}
	}
	return failure
}

// Load returns the model in a file, or nil if it has none, and checks all of it.
func Load(f *model.File) (*Model, error) {
	if !f.HasEntry(KindName) && f.Kind != KindName {
		return nil, nil
	}
	e := entry{Model: new(Model)}
	err := f.Entry(KindName, &e)
	switch {
	case e.Version > version:
		return nil, fmt.Errorf("the database's model has version %d and this release reads version %d: upgrade Ebb", e.Version, version)
	case err != nil:
		return nil, err
	case e.Catalog == nil || e.Joined == (f.Kind == KindName):
		return nil, errDamaged
	}
	m := e.Model
	if !m.Joined {
		err = m.Catalog.Validate()
	} else {
		err = m.validateJoined()
	}
	for t, p := range m.Tables {
		if err == nil && p != nil {
			err = p.load(f, t)
		}
	}
	if err != nil {
		return nil, err
	}
	return m, m.bind()
}

func (p *plan) load(f *model.File, t int) (err error) {
	if p.Copy != nil {
		data, _, err := model.Tensor[uint8](f, copyName(t), -1)
		if err := cmp.Or(err, p.Copy.Validate()); err != nil {
			return err
		}
		if p.Copy.IsPoints() || p.Rows < 1 {
			return errDamaged
		}
		p.copied, err = table.ParseFrame(p.Copy, p.Rows, data)
		return err
	}
	for k, s := range p.steps() {
		s.model, err = loadPart(f, stepName(t, k))
		if err != nil {
			return err
		}
		s.table = s.model.Table()
		if !s.table.Chained || s.table.Context != len(s.Context) || s.table.Columns.Width() != len(s.Context)+len(s.Drawn) {
			return errDamaged
		}
	}
	return nil
}

func loadPart(f *model.File, name string) (*tabular.Model, error) {
	data, _, err := model.Tensor[uint8](f, name, -1)
	if err != nil {
		return nil, err
	}
	file, err := model.ParseFile(data)
	if err != nil {
		return nil, err
	}
	part, err := tabular.Kind.FromFile(file)
	if err != nil {
		return nil, errors.Join(errDamaged, err)
	}
	return part.(*tabular.Model), nil
}
