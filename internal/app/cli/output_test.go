package cli

import (
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/ebb-sampler/ebb/internal/advice"
)

type closedPipe struct{}

func (closedPipe) Write([]byte) (int, error) { return 0, syscall.EPIPE }

func TestAClosedPipeLosesNoTraceAndNoVerdict(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, step := range []struct {
		line, file string
		status     int
	}{
		{"sample ring8 -n 100 --steps 4 -o rows.csv", "rows.csv", 0},
		{"sample ring8 -n 100 --steps 4 --trace sample.csv", "sample.csv", 0},
		{"denoise rows.csv --sigma 1 --model ring8 --trace denoise.csv", "denoise.csv", 0},
		{"compare ring8 rows.csv --max-w2 1000", ".", 0},
		{"compare ring8 rows.csv --max-w2 0", ".", 1},
	} {
		status := Run(t.Context(), strings.Fields(step.line), closedPipe{}, io.Discard)
		if _, err := os.Stat(step.file); status != step.status || err != nil {
			t.Errorf("%s: status %d, error %v", step.line, status, err)
		}
	}
}

func TestQuietHidesNoGapAndNoWait(t *testing.T) {
	var said strings.Builder
	e := (&console{stderr: &said, quiet: new(true)}).newEngine()
	e.Note(advice.Sprintf("trained"))
	e.Warn(advice.Sprintf("missed 5 rows"))
	if said.String() != "missed 5 rows\n" {
		t.Errorf("said %q", said.String())
	}
}
