package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

// release is set by the linker in an archive. Otherwise Go knows the version.
var release string

type versionCommand struct{}

func (versionCommand) Help() string { return "Example:\n\n  EBB_KERNEL=go ebb version" }

func (versionCommand) Run(c *console) error {
	version := "(unknown)"
	if build, ok := debug.ReadBuildInfo(); ok {
		version = build.Main.Version
	}
	_, err := fmt.Fprintf(c.stdout, "ebb %s, numerics %d, kernel %s, %s/%s\n",
		cmp.Or(release, version), solver.Numerics, kernel.Path(), runtime.GOOS, runtime.GOARCH)
	return err
}
