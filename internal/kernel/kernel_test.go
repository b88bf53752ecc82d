package kernel

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

// onEveryPath runs test on each path that the processor has.
func onEveryPath(t *testing.T, test func(*testing.T)) {
	defer func(p path) { active = p }(active)
	for _, active = range supported() {
		t.Run(string(active), test)
	}
}

// An arena hands out seeded inputs, unaligned and between guard values.
type arena struct {
	*rand.Rand
	special bool // mixes in denormals, infinities, NaN and the kernels' limits
	blocks  [][]float32
	place   func(n int) []float32 // if not nil, provides the memory, unguarded
}

const (
	guard     = -12345.678
	guardSize = 67
)

var specials = []float32{
	0, float32(math.Copysign(0, -1)), 1e-45, -3e-39, 1e-30, -1e-20, 1e-10, -30, 30.5, -40, -87, -87.5, 88.3, 88.5, -100, 1e30, -3e38,
	float32(math.Inf(1)), float32(math.Inf(-1)), float32(math.NaN()),
}

func newArena(seed uint64) *arena { return &arena{Rand: rand.New(rand.NewPCG(seed, 0))} }

func (a *arena) slice(n int) []float32 {
	if a.place != nil {
		return a.place(n)
	}
	block := slices.Repeat([]float32{guard}, n+2*guardSize)
	a.blocks = append(a.blocks, block)
	s := block[guardSize:][:n:n]
	for i := range s {
		s[i] = float32(a.Int32N(1<<24)-1<<23) / (1 << 21)
		if a.special && a.IntN(16) == 0 {
			s[i] = specials[a.IntN(len(specials))]
		}
	}
	return s
}

func (a *arena) dense(rows, cols int) Matrix { return Dense(a.slice(rows*cols), rows, cols) }

// matrix leaves gaps between the rows of half its results.
func (a *arena) matrix(rows, cols int) Matrix {
	stride := cols + a.IntN(2)*a.IntN(9)
	return Matrix{Rows: rows, Cols: cols, Stride: stride, Data: a.slice(max(0, (rows-1)*stride+cols))}
}

func (a *arena) guardsHold() bool {
	for _, block := range a.blocks {
		for i := range guardSize {
			if block[i] != guard || block[len(block)-1-i] != guard {
				return false
			}
		}
	}
	return true
}

func TestChoose(t *testing.T) {
	for name, want := range map[string]path{"": avx2, "go": plain, "avx2": avx2, "avx512": "", "AVX": ""} {
		got, err := choose(name, []path{avx2, plain})
		if (err != nil) != (want == "") || err == nil && got != want {
			t.Errorf("choose(%q) = %q, %v", name, got, err)
		}
	}
}

func TestFMARoundsOnce(t *testing.T) {
	exact := func(x float32) *big.Float { return big.NewFloat(float64(x)).SetPrec(600) }
	r := rand.New(rand.NewPCG(1, 1))
	roundedTwice := 0
	for range 20000 {
		// a·b is a hair from half of c's last place, so the sum is a hair from a tie.
		exponent := r.Uint32N(2) * r.Uint32N(200) // c is denormal half the time
		c := math.Float32frombits(exponent<<23 | r.Uint32()&0x807FFFFF)
		hair := float64(r.IntN(8)) / (1 << 23)
		a := float32(math.Ldexp(1+hair, int(max(exponent, 1))-100))
		b := float32(math.Ldexp(1-hair, -51))
		product := exact(a)
		want, _ := product.Add(product.Mul(product, exact(b)), exact(c)).Float32()
		if fma(a, b, c) != want || softFMA(a, b, c) != want {
			t.Fatalf("%x·%x + %x is %x and %x, want %x", a, b, c, fma(a, b, c), softFMA(a, b, c), want)
		}
		if float32(math.FMA(float64(a), float64(b), float64(c))) != want {
			roundedTwice++
		}
	}
	if roundedTwice < 1000 {
		t.Errorf("only %d cases tell one rounding from two", roundedTwice)
	}
}

func TestShortSlicesPanic(t *testing.T) {
	m, short := NewMatrix(4, 4), Matrix{Rows: 4, Cols: 4, Stride: 4, Data: make([]float32, 15)}
	for name, call := range map[string]func(){
		"Product":     func() { Product(short, m, Pack(m), Fused{}) },
		"bias":        func() { Product(m, m, Pack(m), Fused{Bias: m.Data[:3]}) },
		"slope":       func() { Product(m, m, Pack(m), Fused{SiLU: true, Slope: short}) },
		"Pack":        func() { Pack(short) },
		"AddGradient": func() { AddGradient(m, short, m) },
		"Multiply":    func() { Multiply(m, m, short) },
		"Transpose":   func() { Transpose(short, m) },
		"Softmax":     func() { Softmax(short) },
		"Combine":     func() { Combine(m.Data, Term{1, short.Data}) },
		"Exp":         func() { Exp(short.Data, m.Data) },
		"Normal":      func() { Normal(short.Data, 4, Key{}, 0) },
	} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("%s took a short slice", name)
				}
			}()
			call()
		}()
	}
}
