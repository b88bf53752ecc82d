package proposal

import (
	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/splitmix"
)

// A Stream names all the random numbers of one point.
type Stream uint64

// NewStream returns the stream of a seed.
func NewStream(seed uint64) Stream { return Stream(splitmix.Next(seed)) }

// Sub returns stream i of those under s.
func (s Stream) Sub(i int) Stream {
	const odd = 0xD1342543DE82EF95 // so that no two i give one sum
	return Stream(splitmix.Next(uint64(s) + odd*uint64(i)))
}

// Uniform returns the stream's own number, strictly between 0 and 1.
func (s Stream) Uniform() float64 { return (float64(int64(s>>12)) + 0.5) / (1 << 52) }

// Normals fills dst with standard normals.
func (s Stream) Normals(dst []float32) {
	kernel.Normal(dst, len(dst), kernel.Key{Seed: uint64(s), Purpose: kernel.Step}, 0)
}

// Streams returns the first n streams under s.
func (s Stream) Streams(n int) []Stream {
	all := make([]Stream, n)
	for i := range all {
		all[i] = s.Sub(i)
	}
	return all
}

// Normals fills each column of dst from stream i under that point's own.
func Normals(dst kernel.Matrix, points []Stream, i int) {
	rows := kernel.NewMatrix(dst.Cols, dst.Rows)
	for p, s := range points {
		s.Sub(i).Normals(rows.Row(p))
	}
	kernel.Transpose(dst, rows)
}
