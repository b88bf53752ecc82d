// Package catalog lists the kinds of model. It is apart from package kinds, which
// reads the data files that a spec names, so that a scorer links no file format.
package catalog

import (
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/external"
	"github.com/ebb-sampler/ebb/pkg/model/mixture"
	"github.com/ebb-sampler/ebb/pkg/model/network"
	"github.com/ebb-sampler/ebb/pkg/model/onnx"
	"github.com/ebb-sampler/ebb/pkg/model/spin"
	"github.com/ebb-sampler/ebb/pkg/model/statedependent"
	"github.com/ebb-sampler/ebb/pkg/model/tabular"
)

// Kinds returns every kind. A spec of kind external asks served for its model.
func Kinds(served external.Finder) []model.Kind {
	return []model.Kind{
		mixture.Kind,
		network.Kind,
		tabular.Kind,
		spin.SKKind,
		spin.SpikedKind,
		onnx.Kind,
		external.Kind(served),
		statedependent.GBM,
		statedependent.CIR,
		statedependent.Jacobi,
	}
}
