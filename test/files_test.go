//go:build full && unix

package test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestOneInterruptEndsTheWaitForANamedPipe(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "rows.csv")
	check(syscall.Mkfifo(pipe, 0o600))
	for _, opened := range []bool{false, true} {
		p := start(t, nil, "ebb", "sample", "ring8", "--rows=1e10", "-o", pipe)
		p.await(t, "seed")
		if opened { // and then left unread
			rows := must(os.Open(pipe))
			defer rows.Close()
			must(rows.Read(make([]byte, 1)))
		}
		p.signal(syscall.SIGINT)
		eventually(t, "it ends", p.ended)
		if p.wait(t) != 130 {
			t.Errorf("opened: %v; status %d", opened, p.wait(t))
		}
	}
}

func TestANamedPipeGetsEveryRow(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "rows.csv")
	check(syscall.Mkfifo(pipe, 0o600))
	p := start(t, nil, strings.Fields("ebb "+smallJob+" -o "+pipe)...)
	rows := must(os.Open(pipe))
	defer rows.Close()
	if !bytes.Equal(must(io.ReadAll(rows)), alone(t, smallJob)) || p.wait(t) != 0 {
		t.Error("the pipe got other rows")
	}
}

func TestTheNextOutputRemovesWhatAKilledClientLeft(t *testing.T) {
	dir := t.TempDir()
	write := func(name string) *process {
		before := len(must(os.ReadDir(dir)))
		p := start(t, nil, "ebb", "sample", "ring8", "--rows=1e10", "--rate=1000", "-o", filepath.Join(dir, name))
		eventually(t, "it has written rows", func() (written bool) {
			entries := must(os.ReadDir(dir))
			for _, entry := range entries {
				if must(entry.Info()).Size() == 0 {
					return false
				}
			}
			return len(entries) > before
		})
		return p
	}
	write("live.csv")
	live := must(os.ReadDir(dir))[0].Name()
	write("killed.csv").kill()
	output(t, "ebb", "sample", "ring8", "-o", filepath.Join(dir, "rows.csv"))
	if left := must(os.ReadDir(dir)); len(left) != 2 || left[0].Name() != live {
		t.Errorf("left %v", left)
	}
}
