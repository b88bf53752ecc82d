//go:build unix

package external

import (
	"os"
	"os/exec"
	"syscall"
)

// startGroup starts a command in a process group of its own, so that it can be
// ended with all that it starts, and a terminal's interrupt reaches only Ebb.
func startGroup(command *exec.Cmd) error {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return command.Start()
}

func killGroup(leader *os.Process) { _ = syscall.Kill(-leader.Pid, syscall.SIGKILL) }
