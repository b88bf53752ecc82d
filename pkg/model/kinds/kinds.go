// Package kinds opens a model of any kind.
package kinds

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/catalog"
	"github.com/ebb-sampler/ebb/pkg/model/external"
	"github.com/ebb-sampler/ebb/pkg/model/mixture"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

// All returns every kind.
func All() []model.Kind { return catalog.Kinds(external.NotServed) }

var builtIn = map[string]func() model.Model{
	"ring8": func() model.Model { return mixture.Ring8() },
}

// maxSpecSize is far above any spec that a person or a script writes: large
// arrays go in files of their own.
const maxSpecSize = 256 << 20

// IsModel reports whether name is a built-in model's, or looks like that of a
// spec or a model file.
func IsModel(name string) bool { return builtIn[name] != nil || isSpec(name) || isFile(name) }

func isSpec(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path)))
}

func isFile(path string) bool { return strings.EqualFold(filepath.Ext(path), ".safetensors") }

// Open returns a built-in model, or the one in a spec or a model file.
func Open(name string) (model.Model, error) { return OpenWith(name, external.NotServed) }

// OpenWith is [Open] for a caller that can reach served models. It asks served
// for the model that a spec of kind external names.
func OpenWith(name string, served external.Finder) (model.Model, error) {
	if open := builtIn[name]; open != nil {
		return open(), nil
	}
	m, err := open(name, catalog.Kinds(served))
	return m, wording.InFile(name, err)
}

// ReadFile returns the content of a model file. It returns nil for a spec or a built-in model.
func ReadFile(name string) (*model.File, error) {
	if !isFile(name) {
		return nil, nil
	}
	data, err := read(name)
	if err != nil {
		return nil, wording.InFile(name, err)
	}
	file, err := model.ParseFile(data)
	return file, wording.InFile(name, err)
}

func read(path string) ([]byte, error) {
	limit := int64(model.MaxFileSize)
	if isSpec(path) {
		limit = maxSpecSize
	}
	if info, err := os.Stat(path); err == nil && info.Size() > limit {
		return nil, fmt.Errorf("the file has %d MiB, and the limit is %d MiB", info.Size()>>20, limit>>20)
	}
	data, err := os.ReadFile(path)
	if err == nil && len(data) == 0 {
		err = errors.New("the file is empty")
	}
	return data, err
}

func open(path string, kinds []model.Kind) (model.Model, error) {
	if !IsModel(path) {
		return nil, errors.New("a model is ring8, a .yaml or .json spec, or a .safetensors file")
	}
	data, err := read(path)
	switch {
	case err != nil:
		return nil, err
	case isFile(path):
		return Load(data)
	}
	spec := model.Spec{Text: data, Dir: filepath.Dir(path), ReadPoints: readPoints}
	name, err := spec.Kind()
	if err != nil {
		return nil, err
	}
	kind, err := find(kinds, name)
	if err != nil {
		return nil, err
	}
	if kind.FromSpec == nil {
		return nil, fmt.Errorf("a %s has no spec: name its .safetensors file", name)
	}
	return kind.FromSpec(spec)
}

// Load returns the model in the bytes of a model file.
func Load(data []byte) (model.Model, error) {
	file, err := model.ParseFile(data)
	if err != nil {
		return nil, err
	}
	return FromFile(file)
}

// FromFile returns the model in a parsed model file.
func FromFile(file *model.File) (model.Model, error) {
	kind, err := find(All(), file.Kind)
	if err != nil {
		return nil, err
	}
	if kind.FromFile == nil {
		return nil, fmt.Errorf("a model of kind %s cannot be stored", kind.Name)
	}
	return kind.FromFile(file)
}

func find(kinds []model.Kind, name string) (model.Kind, error) {
	var names []string
	for _, kind := range kinds {
		if kind.Name == name {
			return kind, nil
		}
		names = append(names, kind.Name)
	}
	return model.Kind{}, fmt.Errorf("unknown kind %.40q: the kinds are %s", name, strings.Join(names, ", "))
}

func readPoints(path string) (*table.Frame, error) {
	return formats.Read(context.Background(), path, table.ReadOptions{Points: true})
}
