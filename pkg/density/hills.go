package density

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// A hill is the ascents that no valley parts, with the highest first.
type hill struct {
	ends []*climber

	// Once it is measured, the hill has a width at its peak along each of its axes.
	widths    []float64
	axes      [][]float64 // nil for those of the coordinates
	logVolume float64     // of the axes
}

func (h *hill) peak() *climber { return h.ends[0] }

// logMass is a rough figure: it takes the hill for a normal law.
func (h *hill) logMass() float64 {
	mass := h.peak().logp + h.logVolume
	for _, w := range h.widths {
		mass += portable.Log(w)
	}
	return mass
}

// hills groups ascents, the highest hill first. Each ascent joins the nearest higher one, unless
// the density dips between them (Ursem 1999; Preuss 2010).
func (f *field) hills(ctx context.Context, ends []*climber) ([]*hill, error) {
	places := []float64{0.25, 0.5, 0.75}
	slices.SortStableFunc(ends, func(a, b *climber) int { return cmp.Compare(b.logp, a.logp) })
	nearest, test := make([]int, len(ends)), make([]int, len(ends)) // test is where its points are among the probes, or −1
	var distinct []int
	var probes []float64
	for i, c := range ends {
		least := math.Inf(1)
		for _, k := range distinct {
			if v := squaredDistance(c.z, ends[k].z, least); v < least {
				nearest[i], least = k, v
			}
		}
		if test[i] = -1; least < 1e-6 && ends[nearest[i]].logp-c.logp < 0.01 {
			continue
		}
		distinct, test[i] = append(distinct, i), len(probes)/f.Dim
		for _, share := range places {
			for j, v := range c.z {
				probes = append(probes, v+float64(share*(ends[nearest[i]].z[j]-v)))
			}
		}
	}
	between, _, err := f.evaluate(ctx, probes, false)
	if err != nil {
		return nil, err
	}
	var all []*hill
	of := make([]*hill, len(ends))
	for i, c := range ends {
		of[i] = of[nearest[i]]
		if i == 0 || test[i] >= 0 && !(slices.Min(between[test[i]:][:len(places)]) > c.logp-1) {
			of[i] = new(hill)
			all = append(all, of[i])
		}
		of[i].ends = append(of[i].ends, c)
	}
	return all, nil
}

// squaredDistance may stop once it has passed a limit.
func squaredDistance(a, b []float64, limit float64) (sum float64) {
	for j := 0; j < len(a) && sum < limit; j++ {
		sum += portable.Square(a[j] - b[j])
	}
	return sum
}
