// Package bridge serves the verbs of package ebb over a pair of pipes, to the Python
// package in python/. The two are released together, so the protocol has no version.
//
// A message is the length of its header and that of its body, each a little-endian
// uint64, then the header, which is a JSON object, and then the body. The caller sends
// one [request] at a time, and reads events until "done" or "error". It answers each
// "predict" with a message of its own. Closing the requests cancels the work in hand.
//
// The caller keeps the bytes of its models, so it loses nothing when it ends a server.
package bridge

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/ebb-sampler/ebb"
)

// A Server answers one caller.
type Server struct {
	// Engine runs the verbs. The server sets its callbacks.
	Engine *ebb.Engine
	// Describe writes an inspection for people.
	Describe func(io.Writer, *ebb.Inspection) error

	messages chan message
	events   *events
	models   map[string]*held
}

// Serve answers requests until they end, or ctx does.
func (s *Server) Serve(ctx context.Context, requests io.Reader, replies io.Writer) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	s.messages, s.events, s.models = make(chan message), &events{w: replies}, map[string]*held{}
	s.events.listen(s.Engine)
	defer s.keepOnly(nil)
	go func() { cancel(s.receive(ctx, bufio.NewReader(requests))) }()
	for ctx.Err() == nil {
		select {
		case m := <-s.messages:
			if err := s.answer(ctx, m); err != nil {
				cancel(err)
			}
		case <-ctx.Done():
		}
	}
	if err := context.Cause(ctx); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// receive keeps reading during a call, and so learns at once that the caller has gone.
func (s *Server) receive(ctx context.Context, r io.Reader) error {
	for {
		m, err := readMessage(r)
		if err != nil {
			return err
		}
		select {
		case s.messages <- m:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// answer returns an error only if the caller cannot be told.
func (s *Server) answer(ctx context.Context, m message) error {
	out := bufio.NewWriterSize(dataWriter{events: s.events}, 256<<10)
	result, err := s.call(ctx, m, out)
	var text []byte
	if err == nil {
		text, err = json.Marshal(result)
	}
	if err != nil {
		return s.events.send(event{Event: "error", Kind: kindOf(err), Text: spell(err)}, nil)
	}
	return errors.Join(out.Flush(), s.events.send(event{Event: "done", Result: text}, nil))
}

func (s *Server) call(ctx context.Context, m message, out io.Writer) (any, error) {
	r, err := parseRequest(m)
	if err != nil {
		return nil, err
	}
	verb, known := verbs[r.Verb]
	if !known {
		return nil, fmt.Errorf("there is no verb %q", r.Verb)
	}
	if r.Folder != "" {
		if err := os.Chdir(r.Folder); err != nil {
			return nil, err
		}
	}
	s.keepOnly(r.Keep)
	return verb(s, ctx, r, out)
}

// A verb returns its result for JSON, and writes any rows or model to out.
type verb func(s *Server, ctx context.Context, r *request, out io.Writer) (any, error)

var verbs = map[string]verb{
	"train": (*Server).train, "open": (*Server).open, "load": (*Server).load, "save": (*Server).save,
	"sample": (*Server).sample, "tables": (*Server).sampleTables, "explore": (*Server).explore,
	"noise": (*Server).noise, "denoise": (*Server).denoise, "likelihood": (*Server).likelihood,
	"impute": (*Server).impute, "compare": (*Server).compare, "inspect": (*Server).inspect, "report": (*Server).report,
}
