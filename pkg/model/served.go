package model

import (
	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// FromDenoiser makes a program's own denoiser a model of points. Scorers that
// are started with it serve it under its name. Change the fingerprint whenever
// its output would change, so that no job is scored by two versions.
func FromDenoiser(name, fingerprint string, info diffusion.Info, d diffusion.Denoiser) Served {
	return &served{name, fingerprint, info, codec.Points([]int{info.Dim}, nil, info.Shift, info.Scale), d}
}

type served struct {
	name, fingerprint string
	info              diffusion.Info
	codec             *codec.Codec
	denoiser          diffusion.Denoiser
}

func (s *served) Name() string         { return s.name }
func (s *served) Fingerprint() string  { return s.fingerprint }
func (s *served) Info() diffusion.Info { return s.info }
func (s *served) Codec() *codec.Codec  { return s.codec }

func (s *served) Open(o Options) (diffusion.Denoiser, error) {
	if err := o.Check("model " + s.name); err != nil {
		return nil, err
	}
	return diffusion.DenoiserFunc(s.denoiser.Denoise), nil // without its Close: the program owns it
}
