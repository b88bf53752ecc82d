package codec

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/suggest"
	"github.com/ebb-sampler/ebb/pkg/table"
)

var errNothingGiven = errors.New("this model takes no given cells: read conditions on its coordinates with Codec.Bounds")

// A label is the one cell that a model of points can be given.
type label struct {
	Name   string   `json:"name"`
	Levels []string `json:"levels"`
}

// WithLabel returns a codec of points whose model can be given a class, as in
// "class=7". The label is not a column of the output. A row of Given is then one
// value: 0 for no class, or 1 + the index of its level.
func (c *Codec) WithLabel(name string, levels []string) *Codec {
	return c.changed(func(p *points) { p.Label = &label{name, levels} })
}

func (l *label) given(conditions []string) ([]float32, error) {
	text, ok := strings.CutPrefix(conditions[0], l.Name+"=")
	if !ok || len(conditions) > 1 {
		return nil, fmt.Errorf("this model can be given one class, as in %s=%s", l.Name, l.Levels[0])
	}
	k := slices.Index(l.Levels, text)
	if k < 0 {
		return nil, suggest.UnseenLevel(l.Name, text, l.Levels)
	}
	return []float32{float32(k + 1)}, nil
}

func (c *points) GivenDim() (n int) {
	if c.Label != nil {
		n++
	}
	if c.Vector != nil {
		n += 1 + sizeOf(c.Vector)
	}
	return n
}

func (c *points) Given(conditions []string) ([]float32, error) {
	switch {
	case len(conditions) == 0:
		return nil, nil
	case c.Label == nil:
		return nil, errNothingGiven
	}
	given, err := c.Label.given(conditions)
	if err != nil {
		return nil, err
	}
	return append(given, make([]float32, c.GivenDim()-1)...), nil
}

func (*points) GivenRows(*table.Frame) ([]float32, error) {
	return nil, errors.New("the model is of points, and only a model of a table fills blanks")
}
