// Package npy reads and writes NumPy's arrays. Programs use it through package formats.
package npy

import (
	"bytes"
	"context"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/format"
	"github.com/ebb-sampler/ebb/pkg/table/internal/input"
)

const magic = "\x93NUMPY"

// Format is .npy, for the list in package formats.
var Format = &format.Format{Name: "npy", Detect: detect, Open: open, NewSink: newSink}

func detect(start []byte) bool { return bytes.HasPrefix(start, []byte(magic)) }

func open(_ context.Context, file *input.File, o *table.ReadOptions) (table.Source, error) {
	if len(o.Types)+len(o.Drop) > 0 {
		return nil, advice.Errorf("an .npy file holds points, to which %s and %s do not apply", advice.Field("Types"), advice.Field("Drop"))
	}
	return source{file, o.Holes}, nil
}
