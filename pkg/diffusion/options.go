package diffusion

import (
	"fmt"
	"slices"
	"strings"
)

// DenoiserOptions are the parts of a plan that change what a denoiser returns. The
// zero value is valid for every model; a model refuses an option that it lacks.
// Package model calls them Options.
type DenoiserOptions struct {
	Precision string  // "float32" or "int16"; Open takes "" as float32, and a job as the model's default
	Guidance  float64 // weight of classifier-free guidance; 0 and 1 are none
}

// Check refuses guidance, and any precision but float32 and the others listed.
// What names the model in the error, as in "a mixture".
func (o DenoiserOptions) Check(what string, others ...string) error {
	precisions := append([]string{"float32"}, others...)
	switch {
	case o.Precision != "" && !slices.Contains(precisions, o.Precision):
		return fmt.Errorf("%s is evaluated in %s, and has no precision %.40q", what, strings.Join(precisions, " or "), o.Precision)
	case o.Guidance != 0 && o.Guidance != 1:
		return fmt.Errorf("%s has no classes, so guidance of %g means nothing", what, o.Guidance)
	}
	return nil
}

// ForSampling returns o with a model's default precision, if o names none. A job
// records the result, so its workers choose nothing.
func (o DenoiserOptions) ForSampling(m interface{ Info() Info }) DenoiserOptions {
	if a, ok := m.(interface{ DefaultPrecision() string }); ok && o.Precision == "" {
		o.Precision = a.DefaultPrecision()
	}
	return o
}
