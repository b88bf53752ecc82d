package transport

import "math"

// A tree is a basis of the network simplex method: a spanning tree over the
// sources, then the sinks, then one root. Arcs run from sources to sinks, so a
// node's side gives the direction of the arc to its parent. Only sources hang
// from the root, by arcs that never carry mass.
//
// Every empty arc points towards the root, which keeps ties from cycling
// (Cunningham 1976).
type tree struct {
	sources    int32
	parent     []int32
	size       []int32 // nodes in the subtree
	next, prev []int32 // a cycle through the nodes in preorder
	last       []int32 // the subtree's last node in that order
	flow       []int64 // mass on the arc to the parent
	potential  []int64 // falls by an arc's cost along every arc of the tree
}

// A move is an amount of mass sent from a source to a sink, both as nodes.
type move struct {
	from, to int32
	mass     int64
}

// newTree returns a basis that holds the moves, which must form a forest that
// touches every node. Its potentials are zero.
func newTree(sources, sinks int, moves []move) *tree {
	n := sources + sinks + 1
	t := &tree{
		sources: int32(sources), parent: make([]int32, n), size: make([]int32, n),
		next: make([]int32, n), prev: make([]int32, n), last: make([]int32, n),
		flow: make([]int64, n), potential: make([]int64, n),
	}
	touching := make([][]move, n)
	for _, m := range moves {
		touching[m.from] = append(touching[m.from], m)
		touching[m.to] = append(touching[m.to], m)
	}
	root := t.root()
	tail := root
	var hang func(v, parent int32, flow int64)
	hang = func(v, parent int32, flow int64) {
		t.parent[v], t.flow[v], t.size[v] = parent, flow, 1
		t.link(tail, v)
		tail = v
		for _, m := range touching[v] {
			if other := m.from + m.to - v; other != parent {
				hang(other, v, m.mass)
			}
		}
		t.last[v] = tail
		t.size[parent] += t.size[v]
	}
	t.parent[root], t.size[root] = -1, 1
	for v := range t.sources {
		if t.size[v] == 0 {
			hang(v, root, 0)
		}
	}
	t.last[root] = tail
	t.link(tail, root)
	return t
}

func (t *tree) root() int32 { return int32(len(t.parent) - 1) }

func (t *tree) link(u, v int32) { t.next[u], t.prev[v] = v, u }

// moves returns the arcs that carry mass.
func (t *tree) moves() []move {
	var moves []move
	for v, mass := range t.flow {
		if u, v := t.parent[v], int32(v); mass > 0 {
			moves = append(moves, move{min(u, v), max(u, v), mass})
		}
	}
	return moves
}

// pivot brings in the arc from i to j, whose reduced cost is negative.
func (t *tree) pivot(i, j int32, reduced int64) {
	parent, size, flow := t.parent, t.size, t.flow

	// Mass goes down from the apex to i, across to j, and up again. Of the
	// arcs that this empties first, the last on that way leaves.
	var outI, outJ int32
	roomI, roomJ := int64(math.MaxInt64), int64(math.MaxInt64)
	u, v := i, j
	for u != v {
		if size[u] < size[v] {
			if u < t.sources && flow[u] < roomI {
				outI, roomI = u, flow[u]
			}
			u = parent[u]
		} else {
			if v >= t.sources && flow[v] <= roomJ {
				outJ, roomJ = v, flow[v]
			}
			v = parent[v]
		}
	}
	apex, mass := u, min(roomI, roomJ)
	if mass > 0 {
		t.push(i, apex, -mass)
		t.push(j, apex, mass)
	}
	out, in, anchor := outI, i, j
	if roomJ <= roomI {
		out, in, anchor, reduced = outJ, j, i, -reduced
	}
	t.detach(out, apex)
	t.reroot(out, in)
	t.attach(in, anchor, apex, mass)
	t.shift(in, reduced)
}

// push sends mass up from v to its ancestor apex. Sides alternate on the way.
func (t *tree) push(v, apex int32, mass int64) {
	if v >= t.sources {
		mass = -mass
	}
	for ; v != apex; v, mass = t.parent[v], -mass {
		t.flow[v] += mass
	}
}

// detach cuts off the subtree of v, which will stay below apex.
func (t *tree) detach(v, apex int32) {
	before, end := t.prev[v], t.last[v]
	t.link(before, t.next[end])
	t.mend(t.parent[v], apex, -t.size[v], end, before)
}

// attach hangs the detached subtree of v from anchor.
func (t *tree) attach(v, anchor, apex int32, flow int64) {
	t.parent[v], t.flow[v] = anchor, flow
	t.link(t.last[v], t.next[anchor])
	t.link(anchor, v)
	t.mend(anchor, apex, t.size[v], anchor, t.last[v])
}

// mend corrects the sizes and last nodes of v and its ancestors.
func (t *tree) mend(v, apex, grown, oldLast, newLast int32) {
	parent, size, last := t.parent, t.size, t.last
	for u := v; u != apex; u = parent[u] {
		size[u] += grown
	}
	for u := v; u >= 0 && last[u] == oldLast; u = parent[u] {
		last[u] = newLast
	}
}

// reroot makes v the top of the detached subtree of top. Each node on the way
// up becomes the last child of the one that was its child.
func (t *tree) reroot(top, v int32) {
	total := t.size[top]
	child, up, flow, size := v, t.parent[v], t.flow[v], t.size[v]
	tail := t.last[v]
	before, after := t.prev[v], t.next[tail] // the old neighbours of child's subtree
	for child != top {
		nextBefore, nextAfter := t.prev[up], after
		if t.last[up] != t.last[child] {
			nextAfter = t.next[t.last[up]]
		}
		t.link(tail, up)
		tail = before
		if t.last[up] != t.last[child] {
			t.link(tail, after)
			tail = t.last[up]
		}
		before, after = nextBefore, nextAfter
		t.flow[up], flow = flow, t.flow[up]
		t.size[up], size = total-size, t.size[up]
		t.parent[up], child, up = child, up, t.parent[up]
	}
	for u := top; u != v; u = t.parent[u] {
		t.last[u] = tail
	}
	t.last[v], t.size[v] = tail, total
}

// shift raises the potentials in the subtree of v against all others, by
// changing the smaller of the two sets. It walks from both ends at once, since
// each step waits for a load.
func (t *tree) shift(v int32, by int64) {
	next, prev, potential := t.next, t.prev, t.potential
	front, back, count := v, t.last[v], t.size[v]
	if rest := int32(len(next)) - count; rest < count {
		front, back, count, by = next[back], prev[front], rest, -by
	}
	for ; count > 1; count -= 2 {
		potential[front] += by
		potential[back] += by
		front, back = next[front], prev[back]
	}
	if count == 1 {
		potential[front] += by
	}
}
