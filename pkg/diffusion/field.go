package diffusion

// A ScoreField is a model that gives its score directly. The score follows from
// any [Denoiser] as (D − x)/σ², but in float32 that is mostly rounding at small σ.
//
// Rows and σ are in the model's coordinates. Each slice holds any number of
// rows, row-major, and none overlap. The methods are safe for concurrent use.
type ScoreField interface {
	// Score stores s(x) = (D(x, σ) − x)/σ² in dst, for each row of x.
	Score(dst, x []float64, sigma float64)
	// ScoreDerivative stores (∂s/∂x)·v in dst, for each row of x and of v.
	ScoreDerivative(dst, x, v []float64, sigma float64)
}

// A LipschitzField is a model that can prove how fast its score pulls rows apart.
type LipschitzField interface {
	// ScoreLipschitz returns an L, possibly negative, for which
	// (s(x) − s(y))·(x − y) ≤ L·|x − y|² holds for all x and y at the level σ.
	// It returns +Inf where it has no proof, and never an estimate.
	ScoreLipschitz(sigma float64) float64
}
