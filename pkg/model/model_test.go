package model

import (
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

func TestANullInAListIsRefused(t *testing.T) {
	var v struct{ Rates []float64 }
	for _, text := range []string{"rates: [1, null, 2]", "rates:\n- 1\n-\n", `{"rates": [null]}`} {
		if err := (Spec{Text: []byte(text)}).Decode(&v); err == nil || !strings.Contains(err.Error(), `"rates" has a blank`) {
			t.Errorf("%q gave %v, and %v", text, v.Rates, err)
		}
	}
}

func TestOptionsThatChangeNothingAreTaken(t *testing.T) {
	m := FromDenoiser("m", "1", diffusion.Info{Dim: 1}, diffusion.DenoiserFunc(nil))
	for o, want := range map[Options]bool{{Precision: "float32", Guidance: 1}: true, {Precision: "int16"}: false, {Guidance: 2}: false} {
		if _, err := m.Open(o); (err == nil) != want {
			t.Errorf("%+v: %v", o, err)
		}
	}
}
