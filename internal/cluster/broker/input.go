package broker

import (
	"context"
	"errors"

	"github.com/ebb-sampler/ebb/internal/raw"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/messages"
)

// InputRows stores what some rows of a job start from in x, which has the input's
// given values. It leaves them as they are if the job has no input.
func (b *Broker) InputRows(ctx context.Context, in messages.Input, firstRow uint64, x diffusion.Batch) error {
	rows := x.Rows
	if in.Dim != 0 && in.Dim != x.Dim {
		return errors.New("the input's dimension is not the model's")
	}
	if in.Rows > 0 {
		// The records that the rows take, from the first row's on, wrapping round.
		width, first := in.Dim+in.GivenDim, int(firstRow%uint64(in.Rows))
		records := make([]float32, min(rows, in.Rows)*width)
		head := min(len(records), (in.Rows-first)*width)
		if err := b.ReadBlob(ctx, raw.Bytes(records[:head]), in.Blob, 4*int64(first)*int64(width)); err != nil {
			return err
		}
		if err := b.ReadBlob(ctx, raw.Bytes(records[head:]), in.Blob, 0); err != nil {
			return err
		}
		for i := range rows {
			record := records[i%in.Rows*width:][:width]
			copy(x.Row(i), record[:in.Dim])
			copy(x.Given[i*in.GivenDim:], record[in.Dim:])
		}
	}
	return nil
}
