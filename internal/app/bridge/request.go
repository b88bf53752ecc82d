package bridge

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/database/files"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

// A request is the header of a call. Each verb reads the fields that it needs.
type request struct {
	Verb   string
	Folder string   // that paths start from
	Keep   []string // the keys of all models that the caller still has

	Model  string // a key of the caller's choice
	Path   string // of a model
	Served bool   // the body is the greeting of a model that the caller evaluates
	Origin string // what the caller wants to find again in a model's file

	Explored string // what the verb explore returned for the same density
	Explore  ebb.ExploreOptions

	Inputs []input
	Arrays []string       // name the options that the last inputs are for
	Keys   []string       // of the first input
	Format formats.Format // of the rows that are drawn; by default an Arrow stream
	// Text lists the columns of that stream that the caller wants as they are spelled. It does so by table, and a single one has no name.
	Text map[string][]string

	Read    table.ReadOptions
	Train   ebb.TrainOptions
	Sample  ebb.SampleOptions
	Tables  ebb.DatabaseOptions
	To      ebb.Destination // of related tables; without a name, an Arrow stream for each
	Impute  ebb.ImputeOptions
	Compare ebb.CompareOptions
	Limits  ebb.Limits
	Report  string // the file of a sample's report

	Noise      ebb.NoiseOptions
	Denoise    ebb.DenoiseOptions
	Task       string // of Denoise, by name
	Likelihood ebb.LikelihoodOptions

	body []byte
}

// An input is a file, or with a Size the next so many bytes of the body, which Path only names.
type input struct {
	Path string
	Size int

	// Tables make the input a database. Each has a Table for its name.
	Tables []input
	Table  string
}

func parseRequest(m message) (*request, error) {
	r := &request{body: m.body}
	decoder := json.NewDecoder(bytes.NewReader(m.header))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(r)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		option := advice.Field(wrong.Field[strings.LastIndex(wrong.Field, ".")+1:])
		return nil, advice.Mark(ebb.ErrOptions, advice.Errorf("%s cannot take this %s", option, wrong.Value))
	}
	return r, err
}

// inputs returns the rows that a request brings, which must be so many.
func (r *request) inputs(count int) ([]ebb.Input, error) {
	if len(r.Inputs) != count {
		return nil, fmt.Errorf("%s takes %d inputs, not %d", r.Verb, count, len(r.Inputs))
	}
	var all []ebb.Input
	rest := r.body
	take := func(in input) (content []byte, err error) {
		if in.Size < 0 || in.Size > len(rest) {
			return nil, fmt.Errorf("%s is cut short", in.Path)
		}
		if in.Size > 0 {
			content, rest = rest[:in.Size], rest[in.Size:]
		}
		return content, nil
	}
	for _, in := range r.Inputs {
		content, err := take(in)
		if err != nil {
			return nil, err
		}
		one := ebb.Input{Path: in.Path, Read: r.Read}
		one.Read.Stdin = strings.NewReader("") // standard input carries the requests
		if content != nil {
			one.Read.Content = bytes.NewReader(content)
		}
		for _, t := range in.Tables {
			content, err := take(t)
			if err != nil {
				return nil, err
			}
			one.Files = append(one.Files, files.File{Table: t.Table, Path: t.Path, Content: content})
		}
		all = append(all, one)
	}
	all[0].Keys = r.Keys
	return all, all[0].Validate()
}
