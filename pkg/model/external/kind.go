package external

import (
	"errors"
	"fmt"

	"github.com/ebb-sampler/ebb/internal/lazy"
	"github.com/ebb-sampler/ebb/pkg/model"
)

// A Reference names a model that only a scorer can describe.
type Reference struct {
	Name        string
	Fingerprint string // "" for whichever is served
}

// A Finder returns the served model that a reference names.
type Finder func(Reference) (model.Model, error)

// ErrNotServed says that a spec names a model which nothing here serves.
var ErrNotServed = errors.New("it is served by a program, and none is at hand")

// NotServed is the [Finder] of a process with no served models.
func NotServed(r Reference) (model.Model, error) {
	return nil, fmt.Errorf("model %s: %w", r.Name, ErrNotServed)
}

// Kind reads specs with "kind: external". Such a spec only names a model, and
// find turns the name into the model.
func Kind(find Finder) model.Kind {
	return model.Kind{Name: "external", FromSpec: func(spec model.Spec) (model.Model, error) {
		var keys struct {
			Kind        string `yaml:"kind"`
			Name        string `yaml:"name"`
			Fingerprint string `yaml:"fingerprint"`
		}
		if err := spec.Decode(&keys); err != nil {
			return nil, err
		}
		if err := checkName(keys.Name); err != nil {
			return nil, err
		}
		return find(Reference{keys.Name, keys.Fingerprint})
	}}
}

var nameForm = lazy.Regexp(`^[\w./-]{1,100}$`)

func checkName(name string) error {
	if !nameForm().MatchString(name) {
		return fmt.Errorf("the model's name is %.40q, and must be 1 to 100 letters, digits and the signs _ . / -", name)
	}
	return nil
}
