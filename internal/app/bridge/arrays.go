package bridge

import (
	"context"
	"fmt"
	"slices"

	"github.com/ebb-sampler/ebb"
)

// inputsAndArrays returns the inputs of a request, which must be so many, and puts
// the arrays that follow them in the options that they are named after.
func (s *Server) inputsAndArrays(ctx context.Context, r *request, count int) ([]ebb.Input, error) {
	if count+len(r.Arrays) == 0 {
		return nil, nil
	}
	all, err := r.inputs(count + len(r.Arrays))
	if err != nil {
		return nil, err
	}
	var observed ebb.Observation
	for k, name := range r.Arrays {
		in := ebb.Input{Path: all[count+k].Path}
		in.Read.Content, in.Read.Stdin = all[count+k].Read.Content, all[count+k].Read.Stdin
		var numbers [][]float64
		switch name {
		case "condition":
			r.Sample.Condition, r.Impute.Condition = in, in
		case "mask":
			r.Impute.Mask = in
		case "observe":
			r.Sample.Observe, err = s.Engine.ReadObservation(ctx, in.Path)
		case "matrix":
			observed.Matrix, err = s.Engine.ReadNumbers(ctx, in)
		case "values":
			numbers, err = s.Engine.ReadNumbers(ctx, in)
			observed.Values, r.Sample.Observe = slices.Concat(numbers...), &observed
		case "noise":
			numbers, err = s.Engine.ReadNumbers(ctx, in)
			observed.Noise = slices.Concat(numbers...)
		default:
			err = fmt.Errorf("no option takes the array %.40q", name)
		}
		if err != nil {
			return nil, err
		}
	}
	return all[:count], nil
}
