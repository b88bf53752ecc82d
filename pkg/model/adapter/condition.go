package adapter

import (
	"errors"
	"fmt"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// maxValues is the most numbers in a condition, or in a decoded row.
const maxValues = 1<<20 - 2

func sizeOf(shape []int) int {
	if len(shape) == 0 {
		return 0
	}
	return table.PointSchema(table.Float32, shape, nil).Width()
}

// validateVectors checks the condition and the decoder, once the codec has checked their shapes.
func (d *Description) validateVectors() error {
	size := sizeOf(d.Condition)
	switch {
	case size > maxValues || sizeOf(d.Decoded) > maxValues:
		return fmt.Errorf("a condition or a decoded row is limited to %d numbers", maxValues)
	case d.NullCondition != nil && len(d.NullCondition) != size:
		return fmt.Errorf("null_condition has %d numbers, and the condition has %d", len(d.NullCondition), size)
	case kernel.FirstNonFinite(d.NullCondition) >= 0:
		return errors.New("null_condition is not finite")
	}
	return nil
}

// guides reports whether the network can be asked with no condition of some kind.
func (d *Description) guides() bool { return d.NullClass != nil || d.NullCondition != nil }

// appendConditions appends the label and the vector of each row, as far as the network takes them.
func (d *denoiser) appendConditions(in *Input, x diffusion.Batch) error {
	if len(x.Given) != 0 && len(x.Given) != x.Rows*d.codec.GivenDim() {
		return fmt.Errorf("the network takes %d given values for a row, not %d", d.codec.GivenDim(), x.GivenDim())
	}
	for i := range x.Rows {
		given, guided := x.Slice(i, i+1).Given, false
		if d.description.Classes > 0 {
			var class float32 // 1 + the class, as the codec writes it
			if len(given) > 0 {
				class, given = given[0], given[1:]
			}
			label, err := d.label(class)
			if err != nil {
				return err
			}
			in.Labels, guided = append(in.Labels, label), class != 0 && d.description.NullClass != nil
		}
		switch null := d.description.NullCondition; {
		case len(given) > 0 && given[0] != 0:
			in.Vectors, guided = append(in.Vectors, given[1:]...), guided || null != nil
		case len(d.description.Condition) > 0 && null == nil:
			return advice.Errorf("the model has no null_condition, so it must be given a vector of the shape %v with %s", d.description.Condition, advice.Field("Condition"))
		default:
			in.Vectors = append(in.Vectors, null...)
		}
		if d.guidance != 1 && !guided {
			return d.unguided()
		}
	}
	return nil
}

func (d *denoiser) unguided() error {
	if d.description.NullClass == nil {
		return advice.Errorf("guidance needs a vector to guide towards: give it with %s", advice.Field("Condition"))
	}
	return advice.Errorf("guidance needs a class to guide towards, as in %s", advice.Set("Given", "class=0"))
}

func (d *denoiser) label(given float32) (int64, error) {
	switch classes := d.description.Classes; {
	case given >= 1 && given <= float32(classes):
		return int64(given) - 1, nil
	case given != 0:
		return 0, fmt.Errorf("the model has no class %g", given-1)
	case d.description.NullClass == nil:
		return 0, advice.Errorf("the model has no null_class, so it must be given a class from 0 to %d, as in %s", classes-1, advice.Set("Given", "class=0"))
	}
	return *d.description.NullClass, nil
}

// appendNulls takes every row a second time, with each condition that has a null replaced by it.
func (d *denoiser) appendNulls(in *Input) {
	rows, labels, vectors := in.Rows, len(in.Labels), len(in.Vectors)
	in.Rows, in.X = 2*rows, append(in.X, in.X...)
	in.Labels, in.Vectors = append(in.Labels, in.Labels...), append(in.Vectors, in.Vectors...)
	for i := range rows {
		if null := d.description.NullClass; null != nil {
			in.Labels[labels+i] = *null
		}
		copy(in.Vectors[vectors+i*vectors/rows:], d.description.NullCondition)
	}
}
