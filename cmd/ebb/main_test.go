package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ebb-sampler/ebb/internal/app/cli"
	"github.com/ebb-sampler/ebb/internal/fakemodel"
)

func TestMain(m *testing.M) {
	fakemodel.Main()
	testscript.Main(m, map[string]func(){"ebb": main})
}

// TestScripts runs testdata/script. $ORDERS is the example table, and
// $MODEL, $CRASHES and $CRASHES_ONCE are commands for --exec.
func TestScripts(t *testing.T) {
	orders, err := filepath.Abs("../../examples/orders.csv")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("ORDERS", orders)
			env.Setenv("MODEL", fakemodel.Command("", ""))
			env.Setenv("CRASHES", fakemodel.Command("crash", ""))
			env.Setenv("CRASHES_ONCE", fakemodel.Command("crash later", filepath.Join(env.WorkDir, "crashed")))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"refuses": refuses, "lines": lines, "capture": capture, "serve": serve,
		},
	})
}

// refuses STATUS TEXT ARGUMENTS... checks that ebb exits with that status, says
// one line with that text in it, and leaves the folder as it was.
func refuses(ts *testscript.TestScript, _ bool, args []string) {
	listing := func() string { return fmt.Sprint(os.ReadDir(ts.MkAbs("."))) }
	before := listing()
	err := ts.Exec("ebb", args[2:]...)
	said := ts.ReadFile("stderr")
	if fmt.Sprint(err) != "exit status "+args[0] || strings.Count(said, "\n") != 1 || !strings.Contains(said, args[1]) {
		ts.Fatalf("%v, saying %q; want status %s and one line with %q", err, said, args[0], args[1])
	}
	if after := listing(); after != before {
		ts.Fatalf("the folder held %s, and now %s", before, after)
	}
}

// lines N FILE checks the number of lines in a file, or in stdout.
func lines(ts *testscript.TestScript, _ bool, args []string) {
	if got := strconv.Itoa(strings.Count(ts.ReadFile(args[1]), "\n")); got != args[0] {
		ts.Fatalf("%s has %s lines, want %s", args[1], got, args[0])
	}
}

// capture VARIABLE keeps what the last command printed.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
}

// serve FLAGS... runs ebb serve on a free port until the script ends, and sets EBB_NATS.
func serve(ts *testscript.TestScript, _ bool, flags []string) {
	ctx, stop := context.WithCancel(context.Background())
	urls, status := make(serverLog, 1), make(chan int, 1)
	go func() {
		status <- cli.Run(ctx, append([]string{"serve", "--listen=127.0.0.1:0", "--store", ts.MkAbs(".store")}, flags...), urls, urls)
		close(urls)
	}()
	ts.Defer(func() {
		if stop(); <-status != 0 {
			ts.Fatalf("ebb serve did not stop well")
		}
	})
	ts.Setenv("EBB_NATS", <-urls)
}

// A serverLog passes on the URL that ebb serve logs.
type serverLog chan string

func (l serverLog) Write(line []byte) (int, error) {
	if _, rest, ok := strings.Cut(string(line), "msg=serving nats="); ok {
		l <- strings.Fields(rest)[0]
	}
	return len(line), nil
}
