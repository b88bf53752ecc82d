package table

import "context"

// A Sink takes frames of one schema. Its calls stop with the context's error
// when that ends, though not while the writer under it blocks.
type Sink interface {
	// Write adds rows. Plain text and .npy rows have reached the underlying
	// writer when it returns; Parquet and gzip hold back a bounded amount.
	Write(ctx context.Context, rows *Frame) error
	// Close ends the output. It does not close the underlying writer.
	Close(ctx context.Context) error
}
