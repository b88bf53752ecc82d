package diffusion

// An Equation names a forward process whose diffusion depends on the state.
// Package sde turns it into coefficients.
//
// Such a process has no Tweedie form. Its model's [Denoiser] is called with the
// time t in place of σ, and answers with the score ∇log p_t.
type Equation struct {
	Name       string // as registered with package sde
	Parameters string // JSON
	// Horizon is the time from which the process is reversed. In a plan that adds noise, it is the time to run to.
	Horizon float64
	// Onset is about how long the starting law takes to change its shape. The
	// auto grid takes equal steps in log(t + Onset); zero stands for Horizon.
	Onset float64
}
