package stages

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/messages"
	"github.com/ebb-sampler/ebb/pkg/model"
)

// Models are what a scorer can evaluate.
type Models struct {
	Kinds  []model.Kind   // the kinds of stored model that it loads on demand
	Served []model.Served // the models that it is started with
	// CacheBytes bounds the files of the models that it keeps loaded while no
	// job uses them. The default is 1 GiB.
	CacheBytes int64
	// Sole says that no other scorer will come. A served model that is down then
	// fails its jobs, which would otherwise wait for it or go elsewhere.
	Sole bool
}

// services returns the [messages.Model.Service] of all that can be opened here.
func (ms Models) services() (names []string) {
	for _, kind := range ms.Kinds {
		if kind.FromFile != nil && (kind.Available == nil || kind.Available() == nil) {
			names = append(names, kind.Name)
		}
	}
	for _, m := range ms.Served {
		names = append(names, serviceOf(m))
	}
	return names
}

func serviceOf(m model.Served) string {
	return messages.Model{Name: m.Name(), Fingerprint: m.Fingerprint()}.Service()
}

// A loaded model is ready to denoise.
type loaded struct {
	diffusion.Denoiser
	info diffusion.Info
}

// solve takes a batch through all its steps a piece at a time, so that it stays in cache.
func (l *loaded) solve(ctx context.Context, plan *messages.Plan, x diffusion.Batch) error {
	piece := max(8*broker.RowTile, 8192/plan.Dim/broker.RowTile*broker.RowTile, l.info.Batch)
	pieces := max(1, x.Rows/piece)
	piece = ((x.Rows-1)/pieces/broker.RowTile + 1) * broker.RowTile
	for i := 0; i < x.Rows; i += piece {
		rows := x.Slice(i, min(i+piece, x.Rows))
		if err := plan.Steps.Run(ctx, l, rows, rows.Seed, rows.FirstRow, nil); err != nil {
			return err
		}
	}
	return nil
}

func (l *loaded) Close() error {
	if closer, ok := l.Denoiser.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}

// open loads the model that ref names, which must be among the services.
func (ms Models) open(ctx context.Context, b *broker.Broker, ref messages.Model) (*loaded, error) {
	m, err := ms.find(ctx, b, ref)
	if err != nil {
		return nil, err
	}
	denoiser, err := m.Open(ref.Options)
	return &loaded{Denoiser: denoiser, info: m.Info()}, err
}

func (ms Models) find(ctx context.Context, b *broker.Broker, ref messages.Model) (model.Model, error) {
	if i := slices.IndexFunc(ms.Served, func(m model.Served) bool { return serviceOf(m) == ref.Service() }); i >= 0 {
		return ms.Served[i], nil
	}
	data, err := b.Blob(ctx, ref.File)
	if err != nil {
		return nil, err
	}
	file, err := model.ParseFile(data)
	if err != nil {
		return nil, err
	}
	if file.Kind != ref.Kind {
		return nil, fmt.Errorf("the model file is of kind %q, not %q", file.Kind, ref.Kind)
	}
	return ms.Kinds[slices.IndexFunc(ms.Kinds, func(k model.Kind) bool { return k.Name == ref.Kind })].FromFile(file)
}
