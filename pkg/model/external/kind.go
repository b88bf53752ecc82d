package external

import (
	"fmt"
	"regexp"

	"github.com/ebb-sampler/ebb/pkg/model"
)

// Kind reads specs with "kind: external". Such a spec only names a model, so
// opening it always fails, with a [*Reference] if the spec is sound.
var Kind = model.Kind{Name: "external", FromSpec: fromSpec}

// A Reference names a model that only a scorer can describe.
type Reference struct {
	Name        string
	Fingerprint string // "" for whichever is served
}

func (r *Reference) Error() string {
	return fmt.Sprintf("model %s is served by a program: sample it with --exec, or on a cluster that has it with --nats", r.Name)
}

func fromSpec(spec model.Spec) (model.Model, error) {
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
	return nil, &Reference{keys.Name, keys.Fingerprint}
}

var nameForm = regexp.MustCompile(`^[\w./-]{1,100}$`)

func checkName(name string) error {
	if !nameForm.MatchString(name) {
		return fmt.Errorf("the model's name is %.40q, and must be 1 to 100 letters, digits and the signs _ . / -", name)
	}
	return nil
}
