//go:build full && unix

package test

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/ebb-sampler/ebb/internal/fakemodel"
)

// bin holds the commands, and a NATS server of the version in go.mod.
var bin = os.Getenv("EBB_BIN")

func TestMain(m *testing.M) {
	fakemodel.Main()
	if signal.Ignored(os.Interrupt) { // as in a background job; children inherit that, but no handler
		signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	}
	if bin == "" {
		bin = must(os.MkdirTemp("", "ebb-bin-"))
		defer os.RemoveAll(bin)
		build := exec.Command("go", "build", "-o", bin, "../cmd/...", "github.com/nats-io/nats-server/v2")
		if out, err := build.CombinedOutput(); err != nil {
			panic(string(out))
		}
	}
	flag.Parse()
	check(flag.Set("test.parallel", "4")) // the parallel tests mostly wait
	m.Run()
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// A process is a program that a test started, and that ends with the test.
type process struct {
	*exec.Cmd
	log      syncBuffer
	exited   chan struct{}
	exitedAt time.Time
}

type syncBuffer struct {
	mu    sync.Mutex
	text  bytes.Buffer
	waits []time.Time // when it said what it waits for
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if bytes.Contains(p, []byte("waiting: ")) {
		b.waits = append(b.waits, time.Now())
	}
	return b.text.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// start runs a command line: any VARIABLE=value words, a program in bin, and its arguments.
func start(t testing.TB, stdout io.Writer, words ...string) *process {
	return startWithin(t, func(f func()) { f() }, stdout, words...)
}

// startWithin is start for a process that is forked inside a call of within.
func startWithin(t testing.TB, within func(func()), stdout io.Writer, words ...string) *process {
	env := os.Environ()
	for ; strings.Contains(words[0], "="); words = words[1:] {
		env = append(env, words[0])
	}
	p := &process{Cmd: exec.Command(filepath.Join(bin, words[0]), words[1:]...), exited: make(chan struct{})}
	p.Env, p.Stdout, p.Stderr = env, stdout, &p.log
	within(func() { check(p.Start()) })
	go func() {
		defer close(p.exited)
		_ = p.Wait()
		p.exitedAt = time.Now()
	}()
	t.Cleanup(func() {
		wentWell := p.ended() && p.ProcessState.Success() && words[0] == "ebb"
		p.kill()
		if log := p.log.String(); t.Failed() && !wentWell {
			t.Logf("%s:\n%s", strings.Join(words, " "), log[max(0, len(log)-1500):])
		}
	})
	return p
}

// output runs a command line to its end, and returns what it printed.
func output(t testing.TB, words ...string) []byte {
	t.Helper()
	var stdout bytes.Buffer
	if p := start(t, &stdout, words...); p.wait(t) != 0 {
		t.Fatalf("%v failed: %s", words, p.log.String())
	}
	return stdout.Bytes()
}

func (p *process) signal(s syscall.Signal) { _ = p.Process.Signal(s) }

func (p *process) kill() {
	p.signal(syscall.SIGKILL)
	<-p.exited
}

// wait returns the exit status.
func (p *process) wait(t testing.TB) int {
	t.Helper()
	select {
	case <-p.exited:
	case <-time.After(15 * time.Minute):
		t.Fatalf("%v does not end", p.Args)
	}
	return p.ProcessState.ExitCode()
}

// failure runs a command line that must end by itself with status 1, and returns what it said.
func failure(t testing.TB, words ...string) string {
	t.Helper()
	p := start(t, nil, words...)
	eventually(t, fmt.Sprint(words, " ends"), p.ended)
	if p.wait(t) != 1 {
		t.Errorf("%v ended with status %d", words, p.wait(t))
	}
	return p.log.String()
}

func (p *process) ended() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// gave checks that a client ends well, with those rows.
func (p *process) gave(t testing.TB, want []byte) {
	t.Helper()
	eventually(t, fmt.Sprint(p.Args, " ends"), p.ended)
	if got := p.Stdout.(*arrivals).data; p.wait(t) != 0 || !bytes.Equal(got, want) {
		t.Errorf("%v gave %d bytes of %d, or other ones: %s", p.Args, len(got), len(want), p.log.String())
	}
}

// awaitReadiness waits for a status of /readyz, with some text in its body.
func (p *process) awaitReadiness(t testing.TB, status int, text string) {
	t.Helper()
	eventually(t, fmt.Sprint(p.Args, " answers ", status, " ", text), func() bool {
		got, body := p.get(t, "/readyz")
		return got == status && strings.Contains(body, text)
	})
}

// await returns the first group of a pattern, once the process has logged it.
func (p *process) await(t testing.TB, pattern string) (group string) {
	t.Helper()
	form := regexp.MustCompile(pattern)
	eventually(t, fmt.Sprintf("%v logs %s", p.Args, pattern), func() bool {
		match := form.FindStringSubmatch(p.log.String())
		if match != nil {
			group = match[len(match)-1]
		}
		return match != nil
	})
	return group
}

// get returns the status and body of one of a stage's endpoints.
func (p *process) get(t testing.TB, path string) (int, string) {
	response := must(http.Get("http://" + p.await(t, `http=(\S+)`) + path))
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never came true: %s", what)
		}
	}
}

// freeAddress returns a loopback address that stays free while its server is
// down: its port is below those that the kernel gives to outgoing connections.
func freeAddress() string {
	for {
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", 10_000+lastPort.Add(1)%20_000)); err == nil {
			defer listener.Close()
			return listener.Addr().String()
		}
	}
}

var lastPort atomic.Int64

func init() { lastPort.Store(rand.Int64N(20_000)) }
