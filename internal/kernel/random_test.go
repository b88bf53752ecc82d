package kernel

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"

	"github.com/ebb-sampler/ebb/internal/property"
)

// The answers are those published with Random123.
func TestPhiloxKnownAnswers(t *testing.T) {
	const ones = math.MaxUint32
	onEveryPath(t, func(t *testing.T) {
		for state, want := range map[philoxState][4]uint32{
			{}: {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8},
			{[4]uint32{ones, ones, ones, ones}, [2]uint32{ones, ones}}:                                     {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd},
			{[4]uint32{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, [2]uint32{0xa4093822, 0x299f31d0}}: {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1},
		} {
			var group [groupSize]uint32
			philox(group[:], &state)
			if got := [4]uint32{group[0], group[groupLanes], group[2*groupLanes], group[3*groupLanes]}; got != want {
				t.Errorf("%x gives %x, want %x", state, got, want)
			}
		}
	})
}

func TestBoxMullerIsAccurate(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		words, z, u := make([]uint32, 64*groupSize), make([]float32, 64*groupSize), make([]float32, 64*groupSize)
		Bits(words, 1, Key{}, 0)
		copy(words, []uint32{0, 1, 2, 1 << 10, math.MaxUint32})
		boxMuller(z, words)
		for i, w := range words {
			if i%groupSize >= groupSize/2 {
				continue
			}
			radius := math.Sqrt(-2 * math.Log(float64(float32((float64(w>>1)+0.5)/(1<<31)))))
			sin, cos := math.Sincos(float64(int32(words[i+groupSize/2])) / (1 << 32) * math.Pi)
			if x, y := radius*cos*(1-2*float64(w&1)), radius*sin; !(math.Hypot(float64(z[i])-x, float64(z[i+groupSize/2])-y) < 3e-6) {
				t.Fatalf("pair %d is %v, %v, want %v, %v", i, z[i], z[i+groupSize/2], x, y)
			}
		}
		if uniform(u, words); u[0] != 0x1p-24 || u[4] != 1-0x1p-24 {
			t.Errorf("uniforms run from %v to %v", u[0], u[4])
		}
	})
}

func normals(rows, dim int, key Key, firstRow uint64) []float32 {
	z := make([]float32, rows*dim)
	Normal(z, dim, key, firstRow)
	return z
}

func TestRowsDoNotDependOnTheirBatch(t *testing.T) {
	onEveryPath(t, property.Test(func(t *rapid.T) {
		dim, rows := rapid.IntRange(1, 70).Draw(t, "dim"), rapid.IntRange(1, 100).Draw(t, "rows")
		// The rows straddle a carry between the counter's words.
		carry := rapid.SampledFrom([]uint64{1 << 12, 1 << 34, math.MaxUint64}).Draw(t, "carry") / uint64(dim)
		first := min(carry-uint64(rows/2), math.MaxUint64-uint64(rows))
		key := Key{Seed: rapid.Uint64().Draw(t, "seed")}
		for i, row := range slices.Collect(slices.Chunk(normals(rows, dim, key, first), dim)) {
			if !slices.Equal(row, normals(1, dim, key, first+uint64(i))) {
				t.Fatalf("row %d differs on its own", i)
			}
		}
	}))
}

// within fails unless a sum of n terms is within 4.5 deviations of its mean.
func within(t *testing.T, name any, sum float64, n int, mean, variance float64) {
	t.Helper()
	if z := (sum - float64(n)*mean) / math.Sqrt(float64(n)*variance); !(math.Abs(z) < 4.5) {
		t.Errorf("%v is %.1f deviations off", name, z)
	}
}

func TestNormalMomentsAndTails(t *testing.T) {
	const n, bins = 1 << 23, 256
	var moments [5]float64
	var tails [10]float64 // beyond each half unit
	var counts [bins]float64
	for step := range uint32(n >> 16) {
		for i, v := range normals(1<<15, 2, Key{Seed: 7, Step: step}, 0) {
			x := float64(v)
			moments[1], moments[2], moments[3], moments[4] = moments[1]+x, moments[2]+x*x, moments[3]+x*x*x, moments[4]+x*x*x*x
			tails[min(int(2*math.Abs(x)), len(tails)-1)]++
			if i < 1<<13 {
				counts[int(distuv.UnitNormal.CDF(x)*bins)]++
			}
		}
	}
	for k, want := range map[int][2]float64{1: {0, 1}, 2: {1, 2}, 3: {0, 15}, 4: {3, 96}} {
		within(t, []any{"moment", k}, moments[k], n, want[0], want[1])
	}
	for k, beyond := len(tails)-1, 0.0; k > 0; k-- {
		beyond += tails[k]
		p := 2 * distuv.UnitNormal.Survival(float64(k)/2)
		within(t, []any{"the tail beyond", float64(k) / 2}, beyond, n, p, p*(1-p))
	}
	var chiSquare float64
	for _, count := range counts {
		const want = n / 8 / bins
		chiSquare += (count - want) * (count - want) / want
	}
	within(t, "χ²", chiSquare, bins-1, 1, 2)
}

func TestNormalsAreIndependent(t *testing.T) {
	const rows, dim = 1 << 14, 4
	z := normals(rows, dim, Key{}, 0)
	check := func(name any, other []float32) {
		var products, squares float64
		for i, v := range other {
			x, y := float64(z[i]), float64(v)
			products, squares = products+x*y, squares+(x*x-1)*(y*y-1)
		}
		within(t, name, products, len(other), 0, 1)
		within(t, name, squares, len(other), 0, 4)
	}
	for lag := 1; lag <= 2*groupSize; lag++ { // other columns, and the rows nearby
		check([]any{"lag", lag}, z[lag:])
	}
	for bit := range 64 {
		keys := []Key{{Seed: 1 << bit}, {Step: 1 << (bit % 32)}, {Purpose: Purpose(bit + 1)}}
		for _, key := range keys {
			check(key, normals(rows, dim, key, 0))
		}
		check([]any{"row bit", bit}, normals(rows, dim, Key{}, 1<<bit))
	}
}
