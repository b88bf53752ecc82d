package main

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ebb-sampler/ebb/internal/cluster/embedded"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

// releasedNumerics is that of the programs that wrote testdata/released/files.tar.gz.
const releasedNumerics = 2

// TestReleasedFiles opens the models and the store that the first release wrote.
// The models give the bytes that they did. An unfinished job goes on only under [same-numerics].
func TestReleasedFiles(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/released", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error { return unpack("testdata/released/files.tar.gz", env.WorkDir) },
		Condition: func(name string) (bool, error) {
			if name != "same-numerics" {
				return false, errors.New("unknown condition")
			}
			return solver.Numerics == releasedNumerics, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"lines": lines, "serve": serve, "renew": renew, "load": load},
	})
}

func unpack(archive, dir string) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	plain, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	for entries := tar.NewReader(plain); ; {
		entry, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		path := filepath.Join(dir, entry.Name)
		if entry.FileInfo().IsDir() {
			err = os.MkdirAll(path, 0o700)
		} else {
			data, readErr := io.ReadAll(entries)
			err = errors.Join(readErr, os.WriteFile(path, data, 0o600))
		}
		if err != nil {
			return err
		}
	}
}

// load VARIABLE FILE keeps the id of a job that a file names.
func load(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv(args[0], ts.ReadFile(args[1])[:12])
}

// renew STORE ID writes a job's record again, with the same bytes. A job expires
// at most a year after that write, and the store in testdata must outlast this.
func renew(ts *testscript.TestScript, _ bool, args []string) {
	server, err := embedded.Start(embedded.Options{StoreDir: ts.MkAbs(args[0])})
	ts.Check(err)
	defer server.Close()
	conn, err := server.Connect()
	ts.Check(err)
	defer conn.Close()
	js, err := jetstream.New(conn)
	ts.Check(err)
	ctx := context.Background()
	records, err := js.KeyValue(ctx, "EBB_JOBS")
	ts.Check(err)
	record, err := records.Get(ctx, args[1])
	ts.Check(err)
	_, err = records.Put(ctx, args[1], record.Value())
	ts.Check(err)
}
