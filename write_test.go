package ebb

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/table"
)

func TestGapsAndWaitsAreWarnings(t *testing.T) {
	var said strings.Builder
	e := &Engine{Warn: func(text fmt.Stringer) { fmt.Fprintln(&said, text) }}
	err := e.follow(context.Background(), e.begin("watching", "rows", 0), func(yield func(client.Chunk, error) bool) {
		e.waiting("no collector is running")
		yield(client.Chunk{Frame: &table.Frame{}, Missed: 5}, nil)
	}, funcSink(func(*table.Frame) error { return nil }), nil)
	if err != nil || !strings.Contains(said.String(), "waiting: no collector") || !strings.Contains(said.String(), "missed 5 rows") {
		t.Errorf("said %q, with %v", said.String(), err)
	}
}
