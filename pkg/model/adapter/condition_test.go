package adapter

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// echo predicts each row's vector, plus 100 times its label.
func echo(_ context.Context, dst []float32, in Input) error {
	copy(dst, in.Vectors)
	for i, label := range in.Labels {
		dst[2*i] += 100 * float32(label)
	}
	return nil
}

func TestEachRowIsGuidedTowardsItsOwnVector(t *testing.T) {
	plain := Description{Shape: []int{2}, Scheduler: Scheduler{Schedule: Sigma}, Condition: []int{2}}
	nulled, labelled := plain, plain
	nulled.NullCondition = []float32{1, -1}
	labelled.NullCondition, labelled.Classes = nulled.NullCondition, 3
	vectors := table.NewPoints(table.PointSchema(table.Float32, []int{2}, nil), []float32{2, 3, 5, 7})
	for name, c := range map[string]struct {
		Description
		class    []string
		vectors  *table.Frame
		guidance float64
		want     []float32
		refusal  string
	}{
		"unguided":             {plain, nil, vectors, 1, []float32{2, 3, 5, 7}, ""},
		"guided":               {nulled, nil, vectors, 3, []float32{4, 11, 13, 23}, ""},
		"the class stays":      {labelled, []string{"class=2"}, vectors, 3, []float32{204, 11, 213, 23}, ""},
		"no vector":            {nulled, nil, nil, 1, []float32{1, -1, 1, -1}, ""},
		"no vector, no null":   {plain, nil, nil, 1, nil, "must be given a vector"},
		"guided to nothing":    {nulled, nil, nil, 2, nil, "needs a vector"},
		"guided without nulls": {plain, nil, vectors, 2, nil, "null_condition"},
	} {
		x, columns := diffusion.NewBatch(2, 2), must.Get(New(c.Description)).Codec()
		if c.vectors != nil {
			x.Given = must.Get(columns.GivenVectors(must.Get(columns.Given(c.class)), c.vectors))
		}
		got, err := denoise(c.Description, model.Options{Guidance: c.guidance}, echo, x, 1)
		if c.refusal == "" && (err != nil || !slices.Equal(got, c.want)) || c.refusal != "" && (err == nil || !strings.Contains(err.Error(), c.refusal)) {
			t.Errorf("%s: got %v and the error %v", name, got, err)
		}
	}
}
