package ebb

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/relational"
)

// ErrNoFile says that a model is code, which cannot be stored.
var ErrNoFile = errors.New("the model is served by a program, and has no file to save")

// Save writes the model to a .safetensors file, which [Engine.Open] reads.
func (m *Model) Save(ctx context.Context, path string) error { return m.save(ctx, path, nil, nil) }

// SaveWith is Save with entries of the caller's own in the file: see [model.File.SetEntry].
func (m *Model) SaveWith(ctx context.Context, path string, entries map[string]any) error {
	return m.save(ctx, path, nil, entries)
}

// save is SaveWith with a check of the model's columns, as in [Model.prepare].
func (m *Model) save(ctx context.Context, path string, check func(*codec.Codec) error, entries map[string]any) error {
	if !strings.EqualFold(filepath.Ext(path), ".safetensors") {
		return wrongOptions("the name of a model file ends in .safetensors, and %s does not", path)
	}
	file, err := createFile(path, m.path)
	if err != nil {
		return err
	}
	defer file.Discard()
	content, err := m.file(ctx, check)
	if err != nil {
		return err
	}
	for name, value := range entries {
		content.SetEntry(name, value)
	}
	data, err := content.MarshalBinary()
	if err != nil {
		return err
	}
	if _, err := file.Writer(ctx).Write(data); err != nil {
		return err
	}
	return file.Commit(ctx)
}

// trainAll returns the model of rows that stand alone, and that of related ones. Either may be nil.
func (m *Model) trainAll(ctx context.Context, check func(*codec.Codec) error) (alone *client.Prepared, related *related, err error) {
	if !m.IsDatabase() {
		alone, err = m.prepare(ctx, check)
	}
	if err == nil {
		related, err = m.relate(ctx)
	}
	return alone, related, err
}

// File returns all that [Model.Save] writes, for [LoadModel]. It trains a model that is not trained yet.
func (m *Model) File(ctx context.Context) (*model.File, error) { return m.file(ctx, nil) }

func (m *Model) file(ctx context.Context, check func(*codec.Codec) error) (*model.File, error) {
	alone, related, err := m.trainAll(ctx, check)
	if err != nil {
		return nil, err
	}
	file := model.NewFile(relational.KindName)
	if alone != nil {
		stored, ok := alone.Model.(model.Stored)
		if !ok {
			return nil, ErrNoFile
		}
		file = stored.File()
	}
	if related != nil {
		if err := related.Store(file); err != nil {
			return nil, err
		}
	}
	return file, nil
}
