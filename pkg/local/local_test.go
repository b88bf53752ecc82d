package local_test

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/local"
	"github.com/ebb-sampler/ebb/pkg/model/mixture"
)

func TestCloseLeavesNothingBehind(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	engine, err := local.Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	job, err := engine.Submit(t.Context(), client.Request{Model: mixture.Ring8(), Rows: 100})
	if err != nil {
		t.Fatal(err)
	}
	for _, err := range job.Rows(t.Context()) {
		if err != nil {
			t.Error(err)
		}
	}
	if err := engine.Close(); err != nil {
		t.Error(err)
	}
	stacks := make([]byte, 1<<20)
	stacks = stacks[:runtime.Stack(stacks, true)]
	if left, _ := os.ReadDir(dir); len(left) > 0 || strings.Contains(string(stacks), "Server).Close") || strings.Contains(string(stacks), "internalSendLoop") {
		t.Errorf("left the files %v, and:\n%s", left, stacks)
	}
}
