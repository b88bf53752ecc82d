package kernel

import (
	"math"
	"math/bits"
	"unsafe"
)

// A Purpose keeps apart the random numbers that one seed gives to different uses.
type Purpose uint8

// Output bytes depend on these values: add to the end.
const (
	Start      Purpose = iota // a row's starting point
	Step                      // the noise of a reverse step
	Round                     // rounding to spins or levels
	Train                     // the noise added to training rows
	TrainLevel                // their noise levels
	TrainPick                 // the rows of a minibatch
	TrainMask                 // the cells given in training
	Weights                   // a network's first weights
	_                         // retired; the numbers of the others must not change
	Exact                     // the normals of an exact draw
	Component                 // its choice of component
	Fit                       // rows that a grid is fitted on
	Couplings                 // a random matrix
	Flip                      // the sign of a whole row
	Probe                     // directions and points of a measurement
	Observe                   // the noise on an observation
	Resample                  // choices among particles
)

// A Key names a table of random numbers with 2⁶⁴ rows. For a given width, each
// value depends on the key, its row and its column alone. [Normal], [Uniform]
// and [Bits] are views of the same bits: give them different keys.
type Key struct {
	Seed    uint64
	Purpose Purpose
	Step    uint32
}

// Normal fills dst with rows of dim standard normals, starting at firstRow. The
// largest possible value is 6.66, beyond which a normal lies once in 4e10 draws.
func Normal(dst []float32, dim int, key Key, firstRow uint64) {
	fill(dst, dim, key, firstRow, asNormal)
}

// Uniform is like [Normal] for the odd multiples of 2⁻²⁴ between 0 and 1.
func Uniform(dst []float32, dim int, key Key, firstRow uint64) {
	fill(dst, dim, key, firstRow, asUniform)
}

// Bits is like [Normal] for uniform 32-bit words.
func Bits(dst []uint32, dim int, key Key, firstRow uint64) {
	fill(unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(dst))), len(dst)), dim, key, firstRow, asBits)
}

type law int

const (
	asBits law = iota
	asUniform
	asNormal
)

// fill reads the key's table as one sequence, row after row, so that narrow rows
// fill vectors as well as wide ones do.
func fill(dst []float32, dim int, key Key, firstRow uint64, l law) {
	if len(dst) == 0 {
		return
	}
	require(dim > 0 && dim <= 1<<26 && len(dst)%dim == 0)
	const run = 32 * groupSize // stays in cache between the passes, and divides 2³²
	high, low := bits.Mul64(firstRow, uint64(dim))
	for len(dst) > 0 {
		// The counter is the group's first position, over 4, in 88 bits.
		skip := int(low % groupSize)
		first := (low-uint64(skip))>>2 | high<<62
		s := philoxState{
			counter: [4]uint32{uint32(first), uint32(first >> 32), key.Step, uint32(high>>2)<<8 | uint32(key.Purpose)},
			key:     [2]uint32{uint32(key.Seed), uint32(key.Seed >> 32)},
		}
		n := min(len(dst)/groupSize*groupSize, run-int(low%run))
		if skip == 0 && n > 0 {
			s.draw(dst[:n], l)
		} else {
			var group [groupSize]float32
			s.draw(group[:], l)
			n = copy(dst, group[skip:])
		}
		var carry uint64
		low, carry = bits.Add64(low, uint64(n), 0)
		high, dst = high+carry, dst[n:]
	}
}

type philoxState struct {
	counter [4]uint32
	key     [2]uint32
}

// draw fills whole groups. The counter's first word must not wrap among them.
func (s *philoxState) draw(dst []float32, l law) {
	words := unsafe.Slice((*uint32)(unsafe.Pointer(&dst[0])), len(dst))
	philox(words, s)
	switch l {
	case asUniform:
		uniform(dst, words)
	case asNormal:
		boxMuller(dst, words)
	case asBits:
	}
}

func philoxGo(dst []uint32, s *philoxState) {
	for i := range len(dst) / 4 {
		c0, c1, c2, c3 := s.counter[0]+uint32(i), s.counter[1], s.counter[2], s.counter[3]
		k0, k1 := s.key[0], s.key[1]
		for range philoxRounds {
			p0, p1 := uint64(c0)*philoxMultiplier0, uint64(c2)*philoxMultiplier1
			c0, c1, c2, c3 = uint32(p1>>32)^c1^k0, uint32(p1), uint32(p0>>32)^c3^k1, uint32(p0)
			k0, k1 = k0+philoxIncrement0, k1+philoxIncrement1
		}
		lane := dst[i/groupLanes*groupSize+i%groupLanes:]
		lane[0], lane[groupLanes], lane[2*groupLanes], lane[3*groupLanes] = c0, c1, c2, c3
	}
}

func uniformGo(dst []float32, words []uint32) {
	for i, w := range words {
		dst[i] = float32(w>>8|1) * 0x1p-24
	}
}

// boxMullerGo makes two normals of each word in the first half of a group, for
// the radius, and its partner in the second half, for the angle.
func boxMullerGo(dst []float32, words []uint32) {
	const half = groupSize / 2
	for n := range len(dst) / 2 {
		i := n/half*groupSize + n%half
		first, second := words[i], words[i+half]

		// The radius is √(−2 log u), for u uniform in (0, 1].
		radius := sqrt(minusTwoLog(fma(float32(int32(first>>1)), 0x1p-31, 0x1p-32)))

		// The angle covers half the circle, and the radius's spare bit picks the half.
		t := float32(int32(second)) * 0x1p-31
		cos := math.Float32frombits(math.Float32bits(horner(t*t, cosSeries[:])) ^ first<<31)
		dst[i], dst[i+half] = radius*cos, radius*(t*horner(t*t, sinSeries[:]))
	}
}
