// Package onnx runs a network that was exported to ONNX, on ONNX Runtime.
//
// Reading a model, storing it and submitting jobs for it need only Go. Opening
// its denoiser needs a build with cgo and the runtime's shared library, which is
// loaded on first use: from the path in EBB_ONNXRUNTIME, or from the system's.
package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"go.yaml.in/yaml/v3"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/adapter"
)

const kindName = "onnx"

// Kind makes models from specs with "kind: onnx", and from their stored form.
var Kind = model.Kind{Name: kindName, FromSpec: fromSpec, FromFile: fromFile, Available: available}

// A network is a graph, with all that its file does not say.
type network struct {
	*adapter.Adapter
	description adapter.Description
	signature   signature
	graph       []byte
}

// maxFixedValues bounds what a graph with a fixed batch makes a worker allocate.
const maxFixedValues = 1 << 28

// newNetwork completes a description from a graph, and checks each against the other.
func newNetwork(graph []byte, named roles, d adapter.Description) (model.Model, error) {
	s, err := readSignature(graph, named)
	if err != nil {
		return nil, err
	}
	d.Shape, err = s.rowShape(d.Shape)
	if err != nil {
		return nil, err
	}
	d.Condition, err = s.conditionShape(d.Condition)
	if err != nil {
		return nil, err
	}
	switch {
	case d.Decoded != nil:
		return nil, errors.New("only a served model decodes its latents")
	case s.class.name != "" && d.Classes == 0:
		return nil, fmt.Errorf("the graph takes a class in %.40q: say how many there are, as in classes: 10", s.class.name)
	case s.class.name == "" && d.Classes != 0:
		return nil, errors.New("the model has classes, and its graph takes none")
	}
	d.WholeTime = s.time.element.whole()
	if s.batch() > 1 {
		d.Batch = cmp.Or(d.Batch, s.batch())
	}
	a, err := adapter.New(d)
	if err != nil {
		return nil, err
	}
	if s.batch()*(a.Info().Dim+a.Info().GivenDim) > maxFixedValues {
		return nil, fmt.Errorf("the graph's fixed batch of %d rows is too large", s.batch())
	}
	return &network{a, d, s, graph}, nil
}

func fromSpec(spec model.Spec) (model.Model, error) {
	var keys struct {
		Kind      string    `yaml:"kind"`
		File      string    `yaml:"file"`
		Scheduler yaml.Node `yaml:"scheduler"`
		Shape     []int     `yaml:"shape"`
		Classes   int       `yaml:"classes"`
		NullClass *int64    `yaml:"null_class"`
		Batch     int       `yaml:"batch"`
		Names     roles     `yaml:"names"`

		Condition     []int  `yaml:"condition"`
		NullCondition string `yaml:"null_condition"`
	}
	if err := spec.Decode(&keys); err != nil {
		return nil, err
	}
	if keys.File == "" {
		return nil, errors.New(`the spec has no "file": name the .onnx file`)
	}
	scheduler, err := readScheduler(spec, &keys.Scheduler)
	if err != nil {
		return nil, err
	}
	graph, err := readGraph(spec.Path(keys.File))
	if err != nil {
		return nil, err
	}
	null, err := readVector(spec, keys.NullCondition)
	if err != nil {
		return nil, fmt.Errorf("null_condition: %w", err)
	}
	return newNetwork(graph, keys.Names, adapter.Description{
		Shape: keys.Shape, Scheduler: scheduler, Classes: keys.Classes, NullClass: keys.NullClass, Batch: keys.Batch,
		Condition: keys.Condition, NullCondition: null,
	})
}

// readVector returns all the numbers in a file, or nil if a spec names none.
func readVector(spec model.Spec, name string) ([]float32, error) {
	if name == "" {
		return nil, nil
	}
	if spec.ReadPoints == nil {
		return nil, errors.New("this program reads no files of numbers")
	}
	rows, err := spec.ReadPoints(spec.Path(name))
	if err != nil {
		return nil, err
	}
	return portable.AppendAs[float32](nil, rows.AppendRows(nil)...), nil
}

// readScheduler reads the diffusers file that a spec names, or the keys in its place.
func readScheduler(spec model.Spec, node *yaml.Node) (adapter.Scheduler, error) {
	if node.Kind == yaml.MappingNode {
		var inline struct {
			Scheduler adapter.Scheduler    `yaml:"scheduler"`
			Others    map[string]yaml.Node `yaml:",inline"`
		}
		err := spec.Decode(&inline)
		return inline.Scheduler, err
	}
	if node.ShortTag() != "!!str" {
		return adapter.Scheduler{}, errors.New(`the spec has no "scheduler": name a scheduler_config.json, or give its keys`)
	}
	text, err := os.ReadFile(spec.Path(node.Value))
	if err != nil {
		return adapter.Scheduler{}, err
	}
	s, err := adapter.FromDiffusers(text)
	if err != nil {
		return s, fmt.Errorf("%s: %w", node.Value, err)
	}
	return s, nil
}

// File implements [model.Stored].
func (n *network) File() *model.File {
	f := model.NewFile(kindName)
	f.SetEntry("network", n.description)
	f.SetEntry("names", n.signature.roles())
	model.SetTensor(f, "graph", n.graph, len(n.graph))
	return f
}

func fromFile(f *model.File) (model.Model, error) {
	var description adapter.Description
	var named roles
	graph, _, err := model.Tensor[uint8](f, "graph", -1)
	err = cmp.Or(err, f.Entry("network", &description), f.Entry("names", &named), checkSelfContained(graph))
	if err != nil {
		return nil, err
	}
	return newNetwork(graph, named, description)
}

// Open implements [model.Model]. The denoiser is an io.Closer.
func (n *network) Open(o model.Options) (diffusion.Denoiser, error) {
	s := &session{signature: n.signature, shape: n.description.Shape, vector: n.description.Condition}
	denoiser, err := n.Denoiser(s.evaluate, o)
	if err == nil {
		err = s.open(n.graph)
	}
	if err != nil {
		return nil, err
	}
	return struct {
		diffusion.Denoiser
		io.Closer
	}{denoiser, s}, nil
}
