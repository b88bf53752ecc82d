package bridge

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/internal/advice"
)

// The tests in python/tests/package run every verb. These need only Go.

func TestAServerOutlivesAWrongCallAndEndsWithItsRequests(t *testing.T) {
	var engine ebb.Engine
	defer engine.Close()
	theirRequests, requests := io.Pipe()
	replies, theirReplies := io.Pipe()
	ended := make(chan error)
	server := Server{Engine: &engine, Describe: func(io.Writer, *ebb.Inspection) error { return nil }}
	go func() { ended <- server.Serve(t.Context(), theirRequests, theirReplies) }()

	call := func(header string, body []byte) (last event, data []byte) {
		if err := writeMessage(requests, json.RawMessage(header), body); err != nil {
			t.Fatal(err)
		}
		for last.Event != "done" && last.Event != "error" {
			m, err := readMessage(replies)
			if err != nil || json.Unmarshal(m.header, &last) != nil {
				t.Fatalf("%s: %q, %v", header, m.header, err)
			}
			data = append(data, m.body...)
		}
		return last, data
	}
	_, file := call(`{"verb": "open", "path": "ring8"}`, nil)
	call(`{"verb": "load", "model": "m"}`, file)
	if last, _ := call(`{"verb": "sample", "sample": {"firstrow": -1}}`, nil); last.Kind != "options" || !strings.HasPrefix(last.Text, "first_row=") {
		t.Errorf("a negative row gives %+v", last)
	}
	last, rows := call(`{"verb": "sample", "model": "m", "keep": ["m"], "format": "csv", "sample": {"rows": 7}}`, nil)
	if last.Event != "done" || bytes.Count(rows, []byte("\n")) != 7 {
		t.Errorf("seven rows give %+v and %q", last, rows)
	}
	if last, _ := call(`{"verb": "sample", "model": "m"}`, nil); !strings.Contains(last.Text, "not loaded") {
		t.Errorf("a model that is not kept gives %+v", last)
	}
	_ = requests.Close()
	if err := <-ended; err != nil {
		t.Error(err)
	}
}

func TestOptionsAreKeywords(t *testing.T) {
	for want, option := range map[string]advice.Option{
		`max_w2=`:               advice.Field("MaxW2"),
		`date_order="dmy"`:      advice.Set("DateOrder", "dmy"),
		`header=False`:          advice.Set("Header", false),
		`min_subjects=1`:        advice.Set("MinSubjects", 1),
		`drop=["a b"]`:          advice.Set("Drop", `"a b"`),
		`types={"zip": "real"}`: advice.Entry("Types", "zip", "real"),
		`order_by=["day"]`:      advice.Set("OrderBy", "day"),
		`nats=`:                 advice.Field("Cluster"),
	} {
		if got := asKeyword(option); got != want {
			t.Errorf("%v is spelled %s, not %s", option, got, want)
		}
	}
}

func FuzzRequests(f *testing.F) {
	var seed bytes.Buffer
	_ = writeMessage(&seed, json.RawMessage(`{"inputs": [{"path": "a", "size": 2, "tables": [{"size": 1}]}]}`), []byte("abc"))
	f.Add(seed.Bytes())
	f.Add(bytes.Repeat([]byte{0x7f}, 16))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := readMessage(bytes.NewReader(data))
		if err != nil {
			return
		}
		if len(m.header)+len(m.body) > len(data) {
			t.Fatal("the message is longer than its bytes")
		}
		if r, err := parseRequest(m); err == nil {
			_, _ = r.inputs(1)
		}
	})
}
