package ebb

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/model"
)

// Save writes the model to a .safetensors file, which [Engine.Open] reads.
func (m *Model) Save(ctx context.Context, path string) error { return m.save(ctx, path, nil) }

// save is Save with a check of the model's columns, as in [Model.prepare].
func (m *Model) save(ctx context.Context, path string, check func(*codec.Codec) error) error {
	if !strings.EqualFold(filepath.Ext(path), ".safetensors") {
		return wrongOptions("the name of a model file ends in .safetensors, and %s does not", path)
	}
	file, err := createFile(path, m.path)
	if err != nil {
		return err
	}
	defer file.Discard()
	p, err := m.prepare(ctx, check)
	if err != nil {
		return err
	}
	stored, ok := p.Model.(model.Stored)
	if !ok {
		return errors.New("the model is served by a program, and has no file to save")
	}
	data, err := stored.File().MarshalBinary()
	if err != nil {
		return err
	}
	if _, err := file.Writer(ctx).Write(data); err != nil {
		return err
	}
	return file.Commit(ctx)
}
