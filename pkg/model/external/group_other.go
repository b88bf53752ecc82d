//go:build !unix

package external

import (
	"errors"
	"os"
	"os/exec"
)

func startGroup(*exec.Cmd) error {
	return errors.New("a model in a child process needs a Unix system")
}

func killGroup(*os.Process) {}
