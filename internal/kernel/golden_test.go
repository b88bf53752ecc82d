package kernel

import (
	"fmt"
	"hash/fnv"
	"math"
	"testing"

	"github.com/ebb-sampler/ebb/internal/raw"
)

// Each case runs a kernel on an arena's inputs at a size n. Its hash covers all
// of the arena, gaps and inputs included. Changing a hash changes users' output.
var goldens = []struct {
	name, hash string
	run        func(a *arena, n int)
}{
	{"Product", "36b24561de0f9092", func(a *arena, n int) {
		rows, depth := n%14, a.IntN(12)
		f := Fused{Bias: a.slice(n), SiLU: true, Slope: a.matrix(rows, n), Residual: a.matrix(rows, n)}
		Product(a.matrix(rows, n), a.matrix(rows, depth), Pack(a.matrix(depth, n)), f)
	}},
	{"backward Product", "0e5a7a75a6a6e049", func(a *arena, n int) {
		var w Packed
		w.SetTransposed(a.matrix(n, 9))
		dst := a.matrix(7, n)
		Product(dst, a.matrix(7, 9), &w, Fused{Start: dst, Times: a.matrix(7, n)})
	}},
	{"deep Product", "3789a75a89969dbf", func(a *arena, n int) {
		Product(a.matrix(2, n%19), a.matrix(2, 2*n), Pack(a.matrix(2*n, n%19)), Fused{})
	}},
	{"int16 Product", "6e1554c51c210dba", func(a *arena, n int) {
		rows, depth := n%14, a.IntN(12)
		Product(a.matrix(rows, n), a.matrix(rows, depth), PackInt16(a.matrix(depth, n)), Fused{Bias: a.slice(n), SiLU: true})
	}},
	{"deep int16 Product", "1707ddcb874f8afb", func(a *arena, n int) {
		Product(a.matrix(7, 5+n%19), a.matrix(7, n), PackInt16(a.matrix(n, 5+n%19)), Fused{})
	}},
	{"Multiply", "8755eab6f838241c", func(a *arena, n int) { Multiply(a.matrix(n%9, n), a.matrix(n%9, 3), a.matrix(3, n)) }},
	{"AddGradient", "9d2003425cb5cbdb", func(a *arena, n int) { AddGradient(a.matrix(n%13, n), a.matrix(5, n%13), a.matrix(5, n)) }},
	{"AddGradientInt16", "ee7937e7527d6936", func(a *arena, n int) {
		AddGradientInt16(a.matrix(n%13, n), a.matrix(n%6, n%13), a.matrix(n%6, n))
	}},
	{"AddRows", "cb8f8436cee9be12", func(a *arena, n int) { AddRows(a.slice(n), a.matrix(n%7, n)) }},
	{"Transpose", "6f21bd6e0d9fe2d0", func(a *arena, n int) { Transpose(a.matrix(n, n%27), a.matrix(n%27, n)) }},
	{"Transpose of pairs", "dad1f192ab319880", func(a *arena, n int) {
		Transpose(a.matrix(2, n), a.dense(n, 2))
		Transpose(a.dense(n, 2), a.matrix(2, n))
	}},
	{"Exp", "30e0f2dd67cb31f9", func(a *arena, n int) { Exp(a.slice(n), a.slice(n)) }},
	{"Log", "d80a9413a36274f9", func(a *arena, n int) { Log(a.slice(n), a.slice(n)) }},
	{"InverseRoot", "8ade476471b1cb2d", func(a *arena, n int) { InverseRoot(a.slice(n), a.slice(n)) }},
	{"SiLU", "8da912a92779f2c0", func(a *arena, n int) { silu(a.slice(n), a.slice(n)) }},
	{"Tanh", "e075759e307d3709", func(a *arena, n int) { Tanh(a.slice(n), a.slice(n)) }},
	{"Wave", "4232f9d1c7c8be5a", func(a *arena, n int) { Wave(a.slice(n), a.slice(n), a.slice(n), 4, 0.7) }},
	{"Softmax", "b2770cb7d9b8b18b", func(a *arena, n int) { Softmax(a.matrix(n, n%11)) }},
	{"LogisticMass", "d2a947136ee40133", func(a *arena, n int) { LogisticMass(a.slice(n), a.slice(n), a.slice(n), a.slice(n), a.slice(n)) }},
	{"Add", "0b0d8f083da74330", func(a *arena, n int) { Add(a.slice(n), a.slice(n), a.slice(n)) }},
	{"Mul", "488ae2e2cb6e9f83", func(a *arena, n int) { Mul(a.slice(n), a.slice(n), a.slice(n)) }},
	{"Combine", "9db58f13934619d2", func(a *arena, n int) {
		terms := make([]Term, 1+n%maxTerms)
		for i := range terms {
			terms[i] = Term{a.slice(1)[0], a.slice(n)}
		}
		Combine(terms[a.IntN(len(terms))].X, terms...)
	}},
	{"FirstNonFinite", "ae3189c0a1d7afdc", func(a *arena, n int) { a.slice(1)[0] = float32(FirstNonFinite(a.slice(n))) }},
	{"Adam", "64aba662a1b93ac6", func(a *arena, n int) {
		update := Adam{Step: n + 1, Rate: 0.01, Beta1: 0.9, Beta2: 0.99, Epsilon: 1e-8, Decay: 0.1, GradientScale: 0.3, Averaging: 0.01}
		update.Update(a.slice(n), a.slice(n), a.slice(n), a.slice(n), a.slice(n))
	}},
	{"Normal", "2238d6b7917ab451", func(a *arena, n int) { Normal(a.slice(3*n), n, Key{a.Uint64(), Step, a.Uint32()}, a.Uint64()) }},
	{"Uniform", "be41812d03e73c20", func(a *arena, n int) { Uniform(a.slice(3*n), 3, Key{a.Uint64(), Round, a.Uint32()}, a.Uint64()) }},
	{"Spherical", "f2b739bbe82f1512", func(a *arena, n int) {
		c := Components{Means: a.slice(6), Offsets: a.slice(3), Factors: a.slice(3)}
		c.Spherical(a.dense(3, n), a.dense(2, n))
	}},
	{"OnAxes", "c7aa4719d3198f81", func(a *arena, n int) {
		c := Components{Means: a.slice(6), Offsets: a.slice(2), Factors: a.slice(6)}
		c.OnAxes(a.dense(2, n), a.dense(6, n))
	}},
	{"Shrink", "936ac10f6b869792", func(a *arena, n int) { Shrink(a.dense(6, n), a.dense(3, n), a.slice(6), a.slice(6)) }},
}

func TestGolden(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		for _, c := range goldens {
			hash := fnv.New64a()
			for i := range 2 * 150 {
				a := newArena(uint64(i))
				a.special = i%2 == 1
				if c.run(a, i/2); !a.guardsHold() {
					t.Fatalf("%s wrote outside its slices at size %d", c.name, i/2)
				}
				for _, block := range a.blocks {
					for j, v := range block {
						if math.IsNaN(float64(v)) {
							block[j] = math.Float32frombits(0x7FC00000)
						}
					}
					hash.Write(raw.Bytes(block[guardSize : len(block)-guardSize]))
				}
			}
			if got := fmt.Sprintf("%016x", hash.Sum64()); got != c.hash {
				t.Errorf("%s has the hash %s, want %s", c.name, got, c.hash)
			}
		}
	})
}
