package diffusion

// Info is what a model says of itself: enough to plan a job without loading it.
type Info struct {
	Dim      int // values in a row, in the model's coordinates
	GivenDim int // values in a row of Batch.Given; 0 if nothing can be given

	// A point in the user's units is Shift + Scale·x, and so a noise level in
	// the user's units is Scale·σ. Nil and zero mean no shift and no scaling.
	Shift []float64
	Scale float64

	// Mean and Variance describe each coordinate of the clean rows. Covariance
	// is their Dim × Dim matrix. Each is nil where it is unknown or too large.
	Mean, Variance, Covariance []float64

	// SigmaMin and SigmaMax bound the levels at which the denoiser is of use.
	SigmaMin, SigmaMax float64

	// Cost is the number of multiply-adds, or the time of that many, that one
	// row takes to denoise; 0 if unknown. It sizes batches, and never changes a result.
	Cost float64
	// Batch is the number of rows that the model prefers in a call; 0 for any.
	Batch int
}
