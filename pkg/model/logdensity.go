package model

import "context"

// A LogDensity is a model that can evaluate its own density. That of any other
// model of points is found along its probability flow.
type LogDensity interface {
	Model
	// LogDensity stores the logarithm of the normalised density at each row of x in dst. The
	// rows are row-major and in the user's units. It may be called concurrently.
	LogDensity(ctx context.Context, dst, x []float64) error
}
