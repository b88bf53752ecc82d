package client

import (
	"cmp"
	"maps"
	"sync"

	"github.com/ebb-sampler/ebb/internal/lru"
	"github.com/ebb-sampler/ebb/pkg/messages"
	"github.com/ebb-sampler/ebb/pkg/model"
)

// keptFits is how many fitted grids a prepared model remembers.
const keptFits = 64

// A Prepared model serves any number of requests, on any cluster, and gives the
// same rows as the model itself. It is serialised and hashed once. A grid is
// fitted once for each choice of options, solver and given cells, whatever the
// seed and the rows. It is safe for concurrent use.
type Prepared struct {
	model.Model

	precision func() string
	file      func() (storedFile, error)
	columns   func() (output, error)
	fits      *lru.Cache[string, *fit]
}

// A storedFile is a model's file, under its hash.
type storedFile struct {
	kind  string
	name  messages.Blob
	blobs blobs
}

// Prepare returns m for use in many requests. Each part of the work is done when
// a request first needs it.
func Prepare(m model.Model) *Prepared {
	if p, ok := m.(*Prepared); ok {
		return p
	}
	return &Prepared{
		Model:     m,
		precision: sync.OnceValue(func() string { return model.Options{}.ForSampling(m).Precision }),
		file:      sync.OnceValues(func() (storedFile, error) { return store(m) }),
		columns:   sync.OnceValues(func() (output, error) { return outputOf(m.Codec()) }),
		fits:      lru.New[string, *fit](keptFits),
	}
}

// DefaultPrecision implements [model.Approximable].
func (p *Prepared) DefaultPrecision() string { return p.precision() }

func store(m model.Model) (storedFile, error) {
	stored, ok := m.(model.Stored)
	if !ok {
		return storedFile{}, nil
	}
	file, b := stored.File(), blobs{}
	data, err := file.MarshalBinary()
	return storedFile{kind: file.Kind, name: b.add(data), blobs: b}, err
}

// reference names the model for scorers, and adds its file to b if it has one.
func (p *Prepared) reference(name string, o model.Options, b blobs) (messages.Model, error) {
	if m, ok := p.Model.(model.Served); ok {
		return messages.Model{Name: m.Name(), Fingerprint: m.Fingerprint(), Options: o}, nil
	}
	file, err := p.file()
	if err != nil || file.kind == "" {
		return messages.Model{}, err
	}
	maps.Copy(b, file.blobs)
	return messages.Model{Name: cmp.Or(name, file.kind), Kind: file.kind, File: file.name, Options: o}, nil
}
