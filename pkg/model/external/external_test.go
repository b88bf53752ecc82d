//go:build unix

package external

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/ebb-sampler/ebb/internal/fakemodel"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/adapter"
)

func TestMain(m *testing.M) {
	fakemodel.Main()
	goleak.VerifyTestMain(m)
}

// start runs a model with a fault, in its first run only if once is set.
func start(t *testing.T, fault string, once bool) *Model {
	path := ""
	if once {
		path = filepath.Join(t.TempDir(), "ran")
	}
	m, err := Start(t.Context(), Command{Line: fakemodel.Command(fault, path)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = m.Close() })
	return m
}

// ask makes one call, larger than a pipe, and checks its answer.
func ask(ctx context.Context, m *Model, class int) error {
	d, err := m.Open(model.Options{})
	if err != nil {
		return err
	}
	x, dst := diffusion.NewBatch(4000, 6), diffusion.NewBatch(4000, 6)
	for i := range x.Rows {
		x.Row(i)[5], x.Given = float32(i), append(x.Given, float32(class+1))
	}
	if err := d.Denoise(ctx, dst, x, 1); err != nil {
		return err
	}
	for i, got := range dst.Data {
		if want := (x.Data[i] + float32(class)) / 2; got != want {
			return fmt.Errorf("value %d is %g, want %g", i, got, want)
		}
	}
	return nil
}

func want(t *testing.T, err error, text string) {
	t.Helper()
	if (err == nil) != (text == "") || err != nil && !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want %q", err, text)
	}
}

func TestFaults(t *testing.T) {
	for _, c := range []struct {
		fault       string
		once        bool
		first, next string // the errors of two calls
	}{
		{"crash", true, "", ""},
		{"crash", false, `3 times over the same rows: exit status 3, after printing "out of memory"`, "3 times"},
		{"error", false, "model normal: ValueError: no", ""},
		{"shape", false, "shape [4000 6], and must in the shape [4000 1 2 3]", ""},
		{"garbage", true, "broke the protocol", ""},
		{"other weights", true, "came back as normal@", "came back as normal@"},
	} {
		t.Run(c.fault, func(t *testing.T) {
			m := start(t, c.fault, c.once)
			want(t, ask(t.Context(), m, 1), c.first)
			want(t, ask(t.Context(), m, 2), c.next)
		})
	}
}

func TestAHungChildIsReplaced(t *testing.T) {
	m := start(t, "hang", true)
	m.child.command.Timeout = 50 * time.Millisecond // for this child alone
	first := m.child
	want(t, ask(t.Context(), m, 1), "")
	want(t, first.end(), "silent for 50ms")
}

func TestTheNextCallIsSentBeforeTheAnswer(t *testing.T) {
	m := start(t, "pairs", false)
	var group sync.WaitGroup
	for class := range 4 {
		group.Go(func() { want(t, ask(t.Context(), m, class), "") })
	}
	group.Wait()
}

func TestRowsThatKillTheChildFailAlone(t *testing.T) {
	m := start(t, "crash on class 3", false)
	var group sync.WaitGroup
	for class, text := range []string{"", "", "", "out of memory"} {
		group.Go(func() {
			for range 3 {
				want(t, ask(t.Context(), m, class), text)
			}
		})
	}
	group.Wait()
}

func TestAKilledChildLosesNoCall(t *testing.T) {
	m := start(t, "", false)
	var group sync.WaitGroup
	for class := range 4 {
		group.Go(func() {
			for i := range 20 {
				if class == 0 && i == 10 {
					c, _ := m.liveChild()
					c.kill()
				}
				want(t, ask(t.Context(), m, class), "")
			}
		})
	}
	group.Wait()
}

func TestACallEndsWithItsContext(t *testing.T) {
	m := start(t, "pairs", false)
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	first := m.child.heard
	go func() { ended <- ask(ctx, m, 1) }()
	for sent := false; !sent; time.Sleep(time.Millisecond) {
		m.child.mu.Lock()
		sent = m.child.heard != first
		m.child.mu.Unlock()
	}
	cancel()
	want(t, <-ended, "canceled")
	want(t, ask(t.Context(), m, 2), "") // and gets its own answer, not the abandoned one
}

func TestCommandsThatServeNothing(t *testing.T) {
	for line, text := range map[string]string{
		"echo one; echo two >&2; exit 4": `exit status 4, after printing "two"`,
		"./no-such-program":              "exit status 127",
		"echo hello there >&4":           "broke the protocol",
	} {
		_, err := Start(t.Context(), Command{Line: line})
		want(t, err, text)
	}
	_, err := Start(t.Context(), Command{Line: "sleep 60", Timeout: 20 * time.Millisecond})
	want(t, err, "silent for 20ms")
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err = Start(ctx, Command{Line: "sleep 60"})
	want(t, err, "deadline")
}

func TestCloseEndsWhatTheChildStarted(t *testing.T) {
	fifo := filepath.Join(t.TempDir(), "fifo")
	want(t, syscall.Mkfifo(fifo, 0o600), "")
	m, err := Start(t.Context(), Command{Line: "sleep 6000 >" + fifo + " & " + fakemodel.Command("", "")})
	want(t, err, "")
	held, err := os.Open(fifo)
	want(t, err, "")
	want(t, m.Close(), "")
	_, err = io.ReadAll(held) // which returns when sleep has gone
	want(t, errors.Join(err, held.Close()), "")
	want(t, ask(t.Context(), m, 0), "closed")
}

func greet(keys string) (identity, error) {
	header := `{"name": "m", "fingerprint": "1", "shape": [2], ` + keys + "}"
	return readGreeting(strings.NewReader(string([]byte{byte(len(header)), 0, 0, 0, 0, 0, 0, 0}) + header))
}

func TestGreetings(t *testing.T) {
	for keys, text := range map[string]string{
		`"protocol": 2, "later": 1`:                  "speaks version 2",
		`"protocol": 1, "scheduler": {"betas": 1}`:   `unknown field "betas"`,
		`"protocol": 1, "name": "a@b"`:               "letters, digits",
		`"protocol": 1, "diffusers_scheduler": "{}"`: "has no betas",
	} {
		_, err := greet(keys)
		want(t, err, text)
	}
	plain, _ := greet(`"protocol": 1`)
	for keys, same := range map[string]bool{`"batch": 9`: true, `"fingerprint": "2"`: false, `"scheduler": {"shift": 2}`: false} {
		if other, err := greet(`"protocol": 1, ` + keys); err != nil || (other.fingerprint == plain.fingerprint) != same {
			t.Errorf("%s: %v, and fingerprints %s and %s", keys, err, plain.fingerprint, other.fingerprint)
		}
	}
}

func FuzzFrames(f *testing.F) {
	asked := newRequest(adapter.Input{Rows: 1, X: []float32{1, 2}}, adapter.Description{Shape: []int{2}}, 2)
	f.Add(newFrame(reply{Shape: asked.shape}, make([]byte, 8)))
	f.Add(newFrame(greeting{Protocol: 1, Name: "m", Fingerprint: "1", Diffusers: "{beta_schedule: linear}"}, nil))
	f.Fuzz(func(t *testing.T, frame []byte) {
		_, _ = readGreeting(bytes.NewReader(frame))
		if prediction, err := readReply(bytes.NewReader(frame), asked); err == nil && len(prediction) != 8 {
			t.Errorf("a prediction of %d bytes", len(prediction))
		}
	})
}
