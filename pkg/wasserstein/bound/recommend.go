package bound

// A Method is a way to bound the distance.
type Method string

// The methods, each with the field of [Result] that it gives.
const (
	ByCoupling Method = "coupled"
	ByTheorem  Method = "total"
	ByMoments  Method = "trivial"
)

// doubt says why the theorem is not certified, and is empty if it is.
func (j *job) doubt(proved bool) string {
	switch {
	case !proved:
		return "L_s comes from a search, which can fall short of it"
	case j.targetParts == nil:
		return "the target is known by draws, which can miss a rare part of it"
	case j.probes.sources == nil:
		return "there are too few rows to draw from every component"
	}
	return ""
}

// recommend picks the figure to use. With a truth the coupled bound is there, so
// a theorem that is only estimated is passed over.
func (j *job) recommend(r *Result) {
	r.Bound, r.Method = r.Trivial+r.TrivialError, ByMoments
	offer := func(bound float64, m Method) {
		if bound < r.Bound {
			r.Bound, r.Method = bound, m
		}
	}
	if r.Coupled != nil {
		offer(*r.Coupled+r.Coupling.Error, ByCoupling)
	}
	if r.Certainty == Certified || r.Coupled == nil {
		offer(r.Total+r.TotalError, ByTheorem)
	}
	switch {
	case r.Method == ByTheorem:
		r.Caveat = r.Doubt
	case j.targetParts == nil:
		r.Caveat = j.doubt(true)
	case j.modelParts == nil:
		r.Caveat = "the model is known by draws, which can miss a rare, far part of it"
	}
}
