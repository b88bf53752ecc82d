package bound

import "github.com/ebb-sampler/ebb/pkg/wasserstein"

// A Certainty says how far the theorem's figures can be trusted.
type Certainty string

const (
	// Certified figures rest on a proved L_s and on draws from every component of
	// the target, and hold up to their stated error.
	Certified Certainty = "certified"
	// Estimated figures lack one of those, and Result.Doubt says which.
	Estimated Certainty = "estimated"
)

// Huge stands for any larger figure, so that a Result is always valid JSON.
const Huge = 1e300

// A Result holds distances in the user's units; for a table, in the model's
// coordinates. An error is four standard errors of Monte Carlo, plus that of
// the quadrature.
type Result struct {
	// Bound is the figure to use: the least of the bounds on the distance from the
	// target to the chosen sampler's law, with its error included. Method says
	// which that is, and Caveat what it cannot cover, if anything.
	Bound  float64 `json:"bound"`
	Method Method  `json:"bound_method"`
	Caveat string  `json:"bound_caveat"`

	// Theorem bounds the distance from the target to the law of the model's
	// reverse SDE in continuous time. It is Score + Start + Stop of Terms.
	Theorem      float64   `json:"theorem"`
	TheoremError float64   `json:"theorem_error"`
	LogTheorem   float64   `json:"log_theorem"`
	Certainty    Certainty `json:"certainty"`
	Doubt        string    `json:"doubt"` // why it is not certified
	Proved       bool      `json:"l_s_proved"`
	Terms        Terms     `json:"terms"`
	// Total is for the chosen sampler: the theorem for the equation that it
	// solves, plus Terms.Solver.
	Total      float64 `json:"total"`
	TotalError float64 `json:"total_error"`
	TotalTerms Terms   `json:"total_terms"` // which sum to Total

	// The corollaries put the losses J = ½∫g²b dt in the place of the curve b.
	// With data, the loss against the true score is unknown.
	Corollary          *float64 `json:"corollary"`
	ScoreLoss          *float64 `json:"score_loss"`
	DenoisingCorollary float64  `json:"denoising_corollary"`
	DenoisingLoss      float64  `json:"denoising_loss"`

	// Trivial is the bound that means and variances alone give. Vacuous says
	// why Theorem is larger than that, and is empty if it is not.
	Trivial      float64 `json:"trivial"`
	TrivialError float64 `json:"trivial_error"`
	Vacuous      string  `json:"vacuous"`
	// Estimate is there where a proved L_s makes Theorem vacuous, and a search for
	// L_s gives less than half of it: a proof from weights is often that loose.
	Estimate *Estimate `json:"estimate"`

	// Coupled bounds the distance from the target to the chosen sampler's law,
	// with no Lipschitz constant. It needs a truth, and is nil with data.
	Coupled  *float64  `json:"coupled"`
	Coupling *Coupling `json:"coupling"`

	// Measured is between Rows samples and as many of the target.
	Measured    float64                 `json:"measured"`
	Floor       float64                 `json:"floor"`
	Measurement wasserstein.Measurement `json:"measurement"`

	Rows    int    `json:"rows"`
	Process string `json:"process"`
	Solver  string `json:"solver"`
	Steps   int    `json:"steps"`
	Curves  Curves `json:"curves"`

	// Target and Sample are Rows rows of each, row-major, for drawing.
	Target, Sample []float64 `json:"-"`
}

// An Estimate is the theorem with L_s from a search. It is no guarantee.
type Estimate struct {
	Theorem float64 `json:"theorem"`
	Curves  Curves  `json:"curves"`
}

// Terms are the sources of error, each by itself.
type Terms struct {
	Score float64 `json:"score"` // ∫g²I√b dt
	Start float64 `json:"start"` // I(T) times a bound on W₂(p_T, q_T)
	Stop  float64 `json:"stop"`  // σ√d, the noise left at the stopping level
	// Solver is the root mean square distance from the chosen solver, steps and
	// precision to a fine solve with the same noise. It is measured, not proved.
	Solver float64 `json:"solver"`
}

// A Coupling explains Result.Coupled, which is Paired + Reference + Terms.Stop.
type Coupling struct {
	Error float64 `json:"error"`
	// Paired is the root mean square distance from the chosen sampler to a fine
	// solve with the true score, an exact start and the same noise.
	Paired float64 `json:"paired"`
	// Reference is the step error of that solve, against one half as fine.
	Reference float64 `json:"reference"`
	// Model is Paired for a fine solve with the model, so with little solver error.
	Model float64 `json:"model"`
	// W2 is the distance between the two samples of Paired, under the best pairing.
	W2 float64 `json:"w2"`
}

// Curves hold the theorem's quantities at rising times of the process.
type Curves struct {
	T     []float64 `json:"t"`
	Sigma []float64 `json:"sigma"`
	B     []float64 `json:"b"` // with data, the denoising loss
	Lf    []float64 `json:"l_f"`
	Ls    []float64 `json:"l_s"`
	LogI  []float64 `json:"log_i"`
	// LogIntegrand is log g²I√b.
	LogIntegrand []float64 `json:"log_integrand"`
	// Share is the part of Terms.Score that comes from each level.
	Share []float64 `json:"share"`
}
