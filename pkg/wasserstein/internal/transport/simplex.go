package transport

import (
	"context"
	"math"
	"slices"
)

// A problem is a basis and the arcs that may enter it. Costs are whole numbers
// of a unit so small that no sum along the tree overflows, and no smaller:
// pivots are exact, so they end.
type problem struct {
	*tree
	from, to      *cloud
	arcs          []arc
	ceiling, unit float64 // the highest cost of an arc, and the cost counted as 1
}

type arc struct {
	from, to int32
	cost     int64
}

// setCeiling chooses the unit of cost, and works out all costs and potentials
// in it. Sources that hang from the root take their potentials from guess.
func (p *problem) setCeiling(ceiling float64, guess []float64) {
	p.ceiling, p.unit = ceiling, ceiling*float64(max(len(p.parent), 1024))/(1<<61)
	for k, a := range p.arcs {
		p.arcs[k].cost = p.cost(a.from, a.to)
	}
	root := p.root()
	for v := p.next[root]; v != root; v = p.next[v] {
		switch u := p.parent[v]; {
		case u == root:
			p.potential[v] = int64(min(max(guess[v]-guess[0], -ceiling), ceiling) / p.unit)
		case v < u:
			p.potential[v] = p.potential[u] + p.cost(v, u)
		default:
			p.potential[v] = p.potential[u] - p.cost(u, v)
		}
	}
}

func (p *problem) cost(i, j int32) int64 {
	return int64(min(p.from.power.cost(p.from.at(int(i)), p.to.at(int(j-p.sources))), p.ceiling) / p.unit)
}

// prices returns the potentials as costs, the first being zero.
func (p *problem) prices() []float64 {
	prices := make([]float64, p.root())
	for v := range prices {
		prices[v] = float64(p.potential[v]-p.potential[0]) * p.unit
	}
	return prices
}

// optimise pivots until no arc at all would lower the cost.
//
// Each source keeps its cheapest sinks and a bound under the price of all the
// others. Late rounds move prices little, so most bounds still hold, and those
// sources are not searched again.
func (p *problem) optimise(ctx context.Context) error {
	cheapest := newMatches(p.from.len(), candidates)
	others := slices.Repeat([]float64{math.Inf(-1)}, p.from.len())
	tolls := make([]float64, p.to.len())
	for {
		if err := p.exhaustCandidates(ctx); err != nil {
			return err
		}
		prices, fall := p.prices(), math.Inf(-1)
		for j, toll := range prices[p.sources:] {
			fall, tolls[j] = max(fall, tolls[j]-toll), toll
		}
		newIndex(p.to, tolls).cheapest(cheapest, others, p.from, func(i int) bool {
			others[i] -= fall
			return others[i] < prices[i]
		})
		known := len(p.arcs)
		for i := range p.sources {
			for _, m := range cheapest[i] {
				j := p.sources + m.point
				if a := (arc{i, j, p.cost(i, j)}); a.cost-p.potential[i]+p.potential[j] < 0 {
					p.arcs = append(p.arcs, a)
				}
			}
		}
		if len(p.arcs) == known {
			return nil
		}
	}
}

// exhaustCandidates goes round the candidates, and pivots on the best of each block.
func (p *problem) exhaustCandidates(ctx context.Context) error {
	arcs, potential := p.arcs, p.potential
	block := max(16, int(math.Sqrt(float64(len(arcs))))/2)
	for at, idle := 0, 0; idle < len(arcs); {
		var best arc
		end := min(at+block, len(arcs))
		for _, a := range arcs[at:end] {
			if a.cost += potential[a.to] - potential[a.from]; a.cost < best.cost {
				best = a
			}
		}
		if idle += end - at; best.cost < 0 {
			p.pivot(best.from, best.to, best.cost)
			idle = 0
		}
		if at = end; at == len(arcs) {
			if at = 0; ctx.Err() != nil {
				return context.Cause(ctx)
			}
		}
	}
	return nil
}
