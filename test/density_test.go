//go:build full && unix

package test

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// wells serves a density, through the Python of EBB_PYTHON. Given a number, it never answers that call.
const wells = `
import itertools, sys
import ebb_model

calls = itertools.count(1)

def f(x):
    if [str(next(calls))] == sys.argv[1:]:
        print("stuck in a call", file=sys.stderr, flush=True)
        sys.stdin.read()
    return -((x**2 - 4) ** 2).sum(axis=1)

ebb_model.serve_density(f, name="wells", dim=3)
`

func TestADensityLosesNothingWithAScorer(t *testing.T) {
	t.Parallel()
	serve := "PYTHONPATH=" + must(filepath.Abs("../python")) + " " + cmp.Or(os.Getenv("EBB_PYTHON"), "python3") + " -B " + writeFile(t, "wells.py", []byte(wells))
	const rows = " -n 20000 --seed 1"
	want := output(t, append(strings.Fields("ebb sample"+rows), "--exec", serve)...)

	c := newCluster(t, 1, "", "")
	c.add("noiser", "integrator", "collector")
	doomed, sound := c.launch("scorer", "--exec", serve+" 30"), c.launch("scorer", "--exec", serve)
	doomed.await(t, "msg=ready")
	sound.await(t, "msg=ready")
	client := c.client("sample " + writeFile(t, "wells.yaml", []byte("{kind: external, name: wells}")) + rows)
	doomed.await(t, "stuck in a call")
	doomed.kill()
	client.gave(t, want)
}
