//go:build full && unix

package test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/ebb-sampler/ebb/internal/fakemodel"
)

func TestAScorerWhoseModelIsDownStandsAside(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 1, "", "")
	c.add("noiser", "integrator", "collector")
	dir := t.TempDir()
	blocked, pid := filepath.Join(dir, "blocked"), filepath.Join(dir, "pid")
	flaky := c.launch("scorer", "--exec", fmt.Sprintf("test -e %s && echo no GPU && exit 1; echo $$ >%s; exec %s", blocked, pid, fakemodel.Command("", "")))
	flaky.await(t, "msg=ready")
	var sound []*process
	for range 2 {
		sound = append(sound, c.launch("scorer", "--exec", fakemodel.Command("", "")))
		sound[len(sound)-1].await(t, "msg=ready")
	}
	job := "sample " + writeFile(t, "normal.yaml", []byte("{kind: external, name: normal}")) + " -n 200 --steps 3 --grid karras --seed 1"
	want := output(t, c.ebb(strings.Fields(job)...)...)

	check(os.WriteFile(blocked, nil, 0o600))
	check(syscall.Kill(must(strconv.Atoi(strings.TrimSpace(string(must(os.ReadFile(pid)))))), syscall.SIGKILL))
	eventually(t, "the scorer finds out", func() bool {
		c.client(job).gave(t, want)
		status, _ := flaky.get(t, "/readyz")
		return status == 503 || t.Failed()
	})
	flaky.awaitReadiness(t, 503, "no GPU")
	c.client(job).gave(t, want)

	// With no other scorer left a job waits, says why, and goes on when the model is back.
	for _, p := range sound {
		p.signal(syscall.SIGTERM)
		p.wait(t)
	}
	client := c.client(job)
	client.await(t, "waiting: no scorer serves normal.*no GPU")
	check(os.Remove(blocked))
	client.gave(t, want)
	flaky.awaitReadiness(t, 200, "ready")
}
