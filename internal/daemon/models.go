package daemon

import (
	"context"

	"github.com/ebb-sampler/ebb/pkg/model/kinds"
	"github.com/ebb-sampler/ebb/pkg/stages"
)

// ModelFlags are those of every process that has a scorer.
type ModelFlags struct {
	ModelCache int64 `env:"EBB_MODEL_CACHE" default:"1024" placeholder:"MB" help:"Megabytes of models to keep loaded while no job uses them (default ${default})."`
}

// Models returns what the scorer is to evaluate.
func (f *ModelFlags) Models(context.Context) (stages.Models, error) {
	return stages.Models{Kinds: kinds.All(), CacheBytes: max(1, f.ModelCache<<20)}, nil
}
