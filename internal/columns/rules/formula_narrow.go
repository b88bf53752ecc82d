package rules

import "math"

// narrow computes an interval for each node from the leaves up, cuts the root's to the result's,
// and carries the cut back down. It is HC4-revise, of Benhamou, Goualard, Granvilliers and Puget (1999).
func (f *formula) narrow(r *Row) bool {
	if r.gather(f.inputs) {
		return f.narrowResult(r)
	}
	result, spans := &r.domains[f.Result], r.spans[:len(f.Of)]
	size, mayDivideByZero := f.Of.forward(r.domains, spans)
	if mayDivideByZero && (!f.Zero || result.Allows(0)) {
		return true
	}
	root, room := &spans[len(spans)-1], 2*f.room(size)
	reach := root.plus(f.band).widen(room, f.share)
	if !r.clip(f.Result, reach.lo, reach.hi) {
		return false
	}
	wanted := span{result.Lo, result.Hi}.widen(room, 2*f.share).minus(f.band)
	if !(wanted.lo > root.lo) && !(wanted.hi < root.hi) {
		return true
	}
	*root = root.meet(wanted)
	return root.lo <= root.hi && f.Of.backward(r, spans)
}

// narrowResult is narrow for fixed inputs.
func (f *formula) narrowResult(r *Row) bool {
	if f.step == 0 && f.Fit.isEquality() {
		v := f.decide(r.cells)
		if !isBlank(v) && r.domains[f.Result].Allows(v) {
			return r.clip(f.Result, v, v)
		}
	}
	allowed := f.allowed(r.cells)
	return r.clip(f.Result, allowed.lo, allowed.hi)
}

// oppose only notices inputs for which the formula says nothing, and so cannot be broken.
func (f *formula) oppose(r *Row) bool {
	if !r.gather(f.inputs) {
		return true
	}
	allowed, d := f.allowed(r.cells), &r.domains[f.Result]
	switch {
	case allowed.has(d.Lo):
		return !allowed.has(d.Hi) && r.clip(f.Result, math.Nextafter(allowed.hi, d.Hi), d.Hi)
	case allowed.has(d.Hi):
		return r.clip(f.Result, d.Lo, math.Nextafter(allowed.lo, d.Lo))
	}
	return true
}

// forward fills in each node's interval, and returns the largest finite bound.
func (e expression) forward(domains []Domain, spans []span) (size float64, mayDivideByZero bool) {
	for k := range e {
		switch n := &e[k]; n.Op {
		case cellOf:
			spans[k] = span{domains[n.Column].Lo, domains[n.Column].Hi}.widen(n.margin, n.share)
		case constant:
			spans[k] = span{n.Value, n.Value}
		default:
			spans[k] = everything.meet(n.Op.apply(spans[n.left], spans[k-1]))
			mayDivideByZero = mayDivideByZero || n.Op == '/' && spans[k-1].has(0)
		}
		if -spans[k].lo > size && spans[k].lo > -math.MaxFloat64 {
			size = -spans[k].lo
		}
		if spans[k].hi > size && spans[k].hi < math.MaxFloat64 {
			size = spans[k].hi
		}
	}
	return size, mayDivideByZero
}

// backward cuts each operand to what its operation's interval leaves it, and then the cells.
func (e expression) backward(r *Row, spans []span) bool {
	for k := len(e) - 1; k >= 0; k-- {
		n, z := &e[k], spans[k].widen(0, noise/100)
		if n.Op == constant {
			continue
		}
		if n.Op == cellOf {
			z = z.widen(n.margin, 2*n.share)
			if !r.clip(n.Column, z.lo, z.hi) {
				return false
			}
			continue
		}
		x, y := spans[n.left], spans[k-1]
		switch n.Op {
		case '+':
			x, y = x.meet(z.minus(y)), y.meet(z.minus(x))
		case '-':
			x, y = x.meet(z.plus(y)), y.meet(x.minus(z))
		case '*':
			x, y = x.meet(z.over(y)), y.meet(z.over(x))
		case greater:
			x, y = z.underMax(x, y), z.underMax(y, x)
		case lesser:
			x, y = z.negated().underMax(x.negated(), y.negated()).negated(), z.negated().underMax(y.negated(), x.negated()).negated()
		default:
			x, y = x.meet(z.times(y)), y.meet(x.over(z))
		}
		spans[n.left], spans[k-1] = x, y
	}
	return true
}
