package formats_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
	"github.com/ebb-sampler/ebb/pkg/table/internal/tabletest"
)

func TestCommonFailuresHaveNames(t *testing.T) {
	read := func(text string, o table.ReadOptions) error {
		_, err := tabletest.ReadText(text, o)
		return err
	}
	var none table.ReadOptions
	_, noName := formats.ParseFormat("parquet.gz")
	_, noExtension := formats.FormatOf("rows.doc")
	sentinels := map[error][]error{
		table.ErrAmbiguous: {
			read("x,1,2\n3,4,5\n6,7,8\n", none), read("a;b\n1,234;5\n", none),
			read("u;v,w\nu;v,w\n", none), read("on\n01/02/2024\n", none),
		},
		table.ErrLimit: {
			read(strings.Repeat("1,", table.MaxColumns)+"1", none),
			read(tabletest.NpyFile("<f8", "False", "(900000000, 900000)", ""), none),
		},
		table.ErrEmpty:         {read("", none), read("a,b\n", none), read(tabletest.NpyFile("<f8", "False", "(0, 2)", ""), none)},
		table.ErrUnknownFormat: {noName, noExtension, read("PK\x03\x04", none), read(`[{"a": 1}]`, none)},
		table.ErrUnknownColumn: {
			read(tabletest.Clean, table.ReadOptions{Drop: []string{"wind"}}),
			read(tabletest.Clean, table.ReadOptions{Types: map[string]table.Kind{"wind": table.Real}}),
		},
	}
	for want, failures := range sentinels {
		for _, err := range failures {
			for sentinel := range sentinels {
				if errors.Is(err, sentinel) != errors.Is(want, sentinel) || strings.Contains(fmt.Sprint(err), "--") {
					t.Errorf("%v: want %q alone, and no flag", err, want)
				}
			}
		}
	}
}

// A silentPipe ends a context when it is first read, and then blocks until the test ends.
type silentPipe struct {
	cancel context.CancelFunc
	over   <-chan struct{}
}

func (p silentPipe) Read([]byte) (int, error) {
	p.cancel()
	<-p.over
	return 0, io.EOF
}

func TestReadingStopsOnASilentPipe(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := formats.Read(ctx, "-", table.ReadOptions{Stdin: silentPipe{cancel, t.Context().Done()}}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestEveryFormatStopsWithItsContext(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	rows := tabletest.MustRead(t, "x,y\n1,\n3,4\n", table.ReadOptions{})
	check := func(what string, format formats.Format, err error) {
		t.Helper()
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s %s: got %v", what, format, err)
		}
	}
	for _, format := range []formats.Format{formats.CSV, "tsv.gz", formats.JSONLines, formats.Parquet, formats.NPY} {
		sink, err := formats.NewSink(io.Discard, format, rows.Schema, int64(rows.Rows))
		if err != nil {
			t.Fatal(err)
		}
		check("writing", format, sink.Write(ended, rows))
		check("closing", format, sink.Close(ended))
	}
	for _, format := range []formats.Format{formats.CSV, formats.Parquet} {
		gaps, err := tabletest.OpenString(t, tabletest.Written(t, format, rows), table.ReadOptions{}).Gaps(rows.Schema)
		if err != nil {
			t.Fatal(err)
		}
		sink, err := gaps.NewSink(io.Discard, format, 1)
		if err != nil || sink.Write(t.Context(), rows.Slice(1, 2)) != nil {
			t.Fatal("filling failed", err)
		}
		check("filling", format, sink.Close(ended))
	}
}
