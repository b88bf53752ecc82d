// Package model says what a model is and how one is stored. Each kind has a
// subpackage, and package catalog lists them.
package model

import (
	"errors"

	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A Model is a law that can be sampled through its denoiser. It is also either
// [Stored] or [Served].
type Model interface {
	// Info describes the model.
	Info() diffusion.Info
	// Codec turns finished rows into the user's columns.
	Codec() *codec.Codec
	// Open returns the model's denoiser. If that is also an io.Closer, the
	// caller closes it.
	Open(Options) (diffusion.Denoiser, error)
}

// A Stored model is data: any scorer loads it from its file.
type Stored interface {
	Model
	// File returns the model's stored form, the same bytes on every call.
	File() *File
}

// A Served model is code: only scorers that were started with it evaluate it.
type Served interface {
	Model
	// Name is what jobs ask for.
	Name() string
	// Fingerprint changes whenever the model's output would.
	Fingerprint() string
}

// ErrDown is wrapped by the errors of a [Revivable] model that can evaluate no
// rows at all here, although the same model elsewhere might.
var ErrDown = errors.New("the model is down")

// A Revivable model is a [Served] one that can go down, and come back.
type Revivable interface {
	Served
	// Revive returns nil once the model can evaluate rows.
	Revive() error
}

// An Approximable model has a faster arithmetic than float32: see [diffusion.DenoiserOptions.ForSampling].
type Approximable interface {
	Model
	// DefaultPrecision is the one to sample with when the user names none. It
	// must not depend on the machine.
	DefaultPrecision() string
}

// A Conditioner is a model whose law given an observation has a closed form.
type Conditioner interface {
	Model
	// Conditional returns that law or, with mean, its mean. With no evidence, each row
	// of a job starts as its known values, and as [diffusion.Hole] elsewhere.
	Conditional(e *diffusion.Evidence, mean bool) (Model, error)
}

// ErrNoClosedForm is wrapped by the error of a [Conditioner] that must leave some evidence to particles.
var ErrNoClosedForm = errors.New("exact draws are out of reach")

// A Summarizer is a model that has something to say about its samples, such as a
// statistic whose true value it knows.
type Summarizer interface {
	Model
	// Summary returns a summary of no rows yet.
	Summary() Summary
}

// A Summary tallies finished rows, for one goroutine.
type Summary interface {
	Add(*table.Frame)
	// String is one line for the user, or empty if there is nothing to say.
	String() string
}

// Options are the parts of a plan that change what a denoiser returns: its
// Precision and its Guidance. A job carries them, so they are defined where
// messages can reach them without a model file's libraries.
type Options = diffusion.DenoiserOptions

// A Kind makes the models of one family.
type Kind struct {
	Name string
	// FromSpec builds a model from a user's spec. It is nil for a kind with none.
	FromSpec func(Spec) (Model, error)
	// FromFile loads a stored model, checking all of it: files come off the wire.
	FromFile func(*File) (Model, error)
	// Available says why this process cannot open the kind. Nil means always.
	Available func() error
}
