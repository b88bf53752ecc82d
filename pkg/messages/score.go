package messages

import (
	"cmp"
	"math"
)

// A ScoreRequest asks a scorer to denoise the batch in its body, or to take it through
// every step of a plan if it names one. An empty message with the same reply
// subject withdraws it.
type ScoreRequest struct {
	Model Model   `json:"model"`
	Sigma float64 `json:"sigma"`
	Shape Shape   `json:"shape"`
	Plan  Blob    `json:"plan,omitempty"` // only for a scorer that announces [Worker].Solves
}

// Validate implements [Header].
func (r *ScoreRequest) Validate() error {
	return cmp.Or(r.Model.validate(), r.Shape.Validate(), r.Plan.validate("the plan"), within("σ", r.Sigma, 0, math.MaxFloat64))
}

// An Outcome is what became of a [ScoreRequest].
type Outcome string

// The outcomes of a score request.
const (
	Scored  Outcome = "scored"  // the body holds the result
	Working Outcome = "working" // another reply will follow
	Refused Outcome = "refused" // busy, stopping, or without that model: ask another scorer
	Broken  Outcome = "broken"  // the model failed, and so does the job
)

// A ScoreReply answers a [ScoreRequest].
type ScoreReply struct {
	Outcome Outcome `json:"outcome"`
	Cause   string  `json:"cause"`
	NoModel bool    `json:"no_model,omitempty"` // the cause is that the model is not in the store
	Seconds float64 `json:"seconds"`            // the time that the model took
	Held    int     `json:"held"`               // requests that the scorer still holds, from all senders
}

// Validate implements [Header].
func (r *ScoreReply) Validate() error {
	return cmp.Or(
		within("the length of the cause", len(r.Cause), 0, maxText),
		within("the time taken", r.Seconds, 0, 1e9),
		within("the number of requests held", r.Held, 0, math.MaxInt32))
}
