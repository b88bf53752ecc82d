package messages

import (
	"testing"

	"github.com/ebb-sampler/ebb/pkg/model"
)

func TestAClusterTakesTheLargestModelFile(t *testing.T) {
	if maxBlobSize != model.MaxFileSize {
		t.Errorf("a cluster takes %d bytes, and a model file may have %d", int64(maxBlobSize), int64(model.MaxFileSize))
	}
}
