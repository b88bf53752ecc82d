package model

import (
	"strings"
	"testing"
)

func TestANullInAListIsRefused(t *testing.T) {
	var v struct{ Rates []float64 }
	for _, text := range []string{"rates: [1, null, 2]", "rates:\n- 1\n-\n", `{"rates": [null]}`} {
		if err := (Spec{Text: []byte(text)}).Decode(&v); err == nil || !strings.Contains(err.Error(), `"rates" has a blank`) {
			t.Errorf("%q gave %v, and %v", text, v.Rates, err)
		}
	}
}
