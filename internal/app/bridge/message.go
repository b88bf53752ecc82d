package bridge

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/ebb-sampler/ebb"
)

type message struct{ header, body []byte }

// readMessage makes room only for bytes that have come, whatever the lengths claim.
func readMessage(r io.Reader) (message, error) {
	var sizes [2]int64
	if err := binary.Read(r, binary.LittleEndian, &sizes); err != nil {
		return message{}, err
	}
	var parts [2]bytes.Buffer
	for i, size := range sizes {
		if _, err := io.CopyN(&parts[i], r, size); err != nil {
			return message{}, err
		}
	}
	return message{parts[0].Bytes(), parts[1].Bytes()}, nil
}

func writeMessage(w io.Writer, header any, body []byte) error {
	text, err := json.Marshal(header)
	if err != nil {
		return err
	}
	start := binary.LittleEndian.AppendUint64(nil, uint64(len(text)))
	start = binary.LittleEndian.AppendUint64(start, uint64(len(body)))
	if _, err := w.Write(append(start, text...)); err != nil || len(body) == 0 {
		return err
	}
	_, err = w.Write(body)
	return err
}

// An event is the header of a message to the caller.
type event struct {
	// Event is "data" or "predict", which have a body, or "progress", "note", "warning", "done" or "error".
	Event    string          `json:"event"`
	Text     string          `json:"text,omitempty"`
	Table    string          `json:"table,omitempty"` // that the data belongs to, in a database
	Kind     string          `json:"kind,omitempty"`  // of an error
	Progress *ebb.Progress   `json:"progress,omitempty"`
	Result   json.RawMessage `json:"result,omitempty"`
}

// A task is first reported once it has run for a while, and then a few times a second.
const (
	firstReport = 500 * time.Millisecond
	nextReport  = 100 * time.Millisecond
)

// events sends messages to the caller, from any goroutine.
type events struct {
	mu sync.Mutex
	w  io.Writer

	due time.Time // of the next report of progress; zero between tasks
}

func (e *events) send(header event, body []byte) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	return writeMessage(e.w, header, body)
}

// listen passes on what an engine says. If the caller has gone, the call ends anyway.
func (e *events) listen(engine *ebb.Engine) {
	engine.Note = func(text fmt.Stringer) { _ = e.send(event{Event: "note", Text: spell(text)}, nil) }
	engine.Warn = func(text fmt.Stringer) { _ = e.send(event{Event: "warning", Text: spell(text)}, nil) }
	engine.Progress = func(p ebb.Progress) {
		if e.isDue(p) {
			_ = e.send(event{Event: "progress", Progress: &p}, nil)
		}
	}
}

func (e *events) isDue(p ebb.Progress) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch now := time.Now(); {
	case p.Ended:
		e.due = time.Time{}
		return true
	case e.due.IsZero():
		e.due = now.Add(firstReport)
	case now.After(e.due):
		e.due = now.Add(nextReport)
		return true
	}
	return false
}

// A dataWriter sends each write as an event.
type dataWriter struct {
	*events
	table string
}

func (d dataWriter) Write(p []byte) (int, error) {
	if err := d.send(event{Event: "data", Table: d.table}, p); err != nil {
		return 0, err
	}
	return len(p), nil
}
