package daemon

import (
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/internal/app/command"
)

func TestAProbeNeedsAFixedPort(t *testing.T) {
	var said strings.Builder
	program := command.Program{Name: "noiser", Grammar: &stageCommand{}, Stdout: &said, Stderr: &said}
	if status := program.Run(t.Context(), []string{"--probe", "--http=127.0.0.1:0"}); status != 2 || !strings.Contains(said.String(), "no fixed port") {
		t.Errorf("status %d, saying %q", status, said.String())
	}
}
