//go:build unix

package main

import (
	"io"
	"os/exec"
	"syscall"
	"testing"
)

func TestAnIgnoredSignalStaysIgnored(t *testing.T) {
	ebb := exec.Command("sh", "-c", "trap '' HUP INT; exec ebb sample ring8 -n 200000 --steps 4 --grid karras")
	rows, err := ebb.StdoutPipe()
	if err == nil {
		err = ebb.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	_, _ = rows.Read(make([]byte, 1)) // it is under way, and the pipe holds it there
	_, _ = ebb.Process.Signal(syscall.SIGHUP), ebb.Process.Signal(syscall.SIGINT)
	_, _ = io.Copy(io.Discard, rows)
	if err := ebb.Wait(); err != nil {
		t.Error(err)
	}
}
