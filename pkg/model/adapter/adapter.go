// Package adapter makes a [diffusion.Denoiser] of a network that was trained
// elsewhere. It scales the network's input, finds its time, turns its
// prediction into an estimate of the clean row, and applies classifier-free
// guidance. The kinds onnx and external differ only in how they run the network.
package adapter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/bits"
	"strconv"

	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A Description is all that must be known of a network, besides how to run it.
type Description struct {
	Shape     []int     `json:"shape"` // of one row
	Scheduler Scheduler `json:"scheduler"`
	WholeTime bool      `json:"whole_time,omitempty"` // the network takes only whole timesteps

	// Classes is the number of labels, from 0, that the network takes; 0 if it
	// takes none. NullClass is the label that stands for no class, if one does.
	Classes   int    `json:"classes,omitempty"`
	NullClass *int64 `json:"null_class,omitempty"`

	// Condition is the shape of a vector that the network takes for each row, such as a
	// text embedding. NullCondition is the vector that stands for none, if one does.
	Condition     []int     `json:"condition,omitempty"`
	NullCondition []float32 `json:"null_condition,omitempty"`

	// Decoded is the shape that a row is decoded to, if the rows are latents.
	Decoded []int `json:"decoded,omitempty"`

	Batch int `json:"batch,omitempty"` // rows in a call; the default follows the size of a row
}

// An Input is what a network is called with.
type Input struct {
	Rows   int
	X      []float32 // row-major
	Time   float64   // of every row
	Labels []int64   // one for each row, or nil if the network takes none

	Vectors []float32 // a condition for each row, or nil if the network takes none
	Decode  bool      // X holds finished latents, and nothing else is set
}

// A Network stores its prediction in dst, which is as long as in.X, or else the decoded
// rows. It must be safe for concurrent use, and keep no slice after it returns.
type Network func(ctx context.Context, dst []float32, in Input) error

// An Adapter is a checked [Description].
type Adapter struct {
	description Description
	scheduler   Scheduler // with its defaults
	levels      []float64
	codec       *codec.Codec
}

const maxBatch = 1 << 20

// New checks a description.
func New(d Description) (*Adapter, error) {
	a := &Adapter{description: d, scheduler: d.Scheduler.withDefaults(), codec: codec.Points(d.Shape, nil, nil, 1)}
	switch {
	case len(d.Shape) == 0:
		return nil, errors.New("the model's rows have no shape")
	case d.Classes < 0 || d.Classes > table.MaxLevels:
		return nil, fmt.Errorf("classes is %d, and must be from 1 to %d", d.Classes, table.MaxLevels)
	case d.NullClass != nil && d.Classes == 0:
		return nil, errors.New("null_class needs classes")
	case d.Batch < 0 || d.Batch > maxBatch:
		return nil, fmt.Errorf("batch is %d, and must be from 1 to %d", d.Batch, maxBatch)
	case d.WholeTime && a.scheduler.Schedule != Betas:
		return nil, fmt.Errorf("a network that takes whole timesteps needs the schedule %s", Betas)
	}
	if d.Classes > 0 {
		names := make([]string, d.Classes)
		for i := range names {
			names[i] = strconv.Itoa(i)
		}
		a.codec = a.codec.WithLabel("class", names)
	}
	a.codec = a.codec.WithVector(d.Condition).WithDecoder(d.Decoded)
	err := cmp.Or(a.codec.Validate(), a.scheduler.validate(), d.validateVectors())
	if err == nil {
		a.levels, err = a.scheduler.levels()
	}
	if err != nil {
		return nil, err
	}
	return a, nil
}

// Codec implements [model.Model]: rows are in the network's own units.
func (a *Adapter) Codec() *codec.Codec { return a.codec }

// Info implements [model.Model].
func (a *Adapter) Info() diffusion.Info {
	dim := a.codec.Dim()
	info := diffusion.Info{
		Dim: dim, GivenDim: a.codec.GivenDim(), Schedule: a.levels, Discrete: a.description.WholeTime,
		Decoded: sizeOf(a.description.Decoded),
		// By default, a power of two of rows that holds up to 2¹⁶ values.
		Batch: cmp.Or(a.description.Batch, min(max(1<<16>>bits.Len(uint(dim-1)), 8), 1024)),
	}
	info.SigmaMin, info.SigmaMax = a.span()
	info.Prefer = a.prefer(info.SigmaMin, info.SigmaMax)
	return info
}

// Denoiser returns the denoiser that a network stands for.
//
// With a guidance of w the prediction is u + w·(c − u), where c is that for the
// row's condition and u that for the null one (Ho and Salimans 2022, with w as in
// diffusers). A guidance of 0 stands for 1.
func (a *Adapter) Denoiser(network Network, o model.Options) (diffusion.Denoiser, error) {
	if err := (model.Options{Precision: o.Precision}).Check("a network with a runtime of its own"); err != nil {
		return nil, err
	}
	guidance := cmp.Or(o.Guidance, 1)
	switch {
	case !(guidance >= 1 && guidance <= 1e6):
		return nil, fmt.Errorf("the guidance is %g, and must be 1, which is none, or more", guidance)
	case guidance != 1 && !a.description.guides():
		return nil, errors.New("guidance needs a model with classes and a null_class, or with a null_condition")
	}
	return &denoiser{a, network, guidance}, nil
}
