package codec

import (
	"encoding/json"
	"testing"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// Whatever bounds are accepted survive a job's codec, and hold in its rows.
func FuzzBounds(f *testing.F) {
	for _, text := range []string{"x=1.3", "2=..-1", "x=0.123456789012..", "y=1e300", "y=2..1", "x=nan", "x=1...2", "x=..", "=", "x=1e-60"} {
		f.Add(text, float32(2))
	}
	f.Fuzz(func(t *testing.T, text string, value float32) {
		c := Points([]int{2}, []string{"x", "y"}, []float64{1, -1}, 3)
		bounds, _, err := c.Bounds([]string{text})
		if err != nil || !portable.Finite(float64(value*4)) {
			return
		}
		stored, _ := json.Marshal(c.Within(bounds))
		if err := json.Unmarshal(stored, c); err != nil {
			t.Fatal(err)
		}
		row := c.Decode(diffusion.Batch{Rows: 1, Dim: 2, Data: []float32{value, value}})
		got := row.At(0, bounds[0].Column)
		if row.Float32 != nil {
			got = portable.Shortest(float32(got))
		}
		if !(got >= bounds[0].Lo && got <= bounds[0].Hi) {
			t.Errorf("%q gives %g", text, got)
		}
	})
}
