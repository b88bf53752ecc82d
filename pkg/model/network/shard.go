package network

import (
	"math/rand/v2"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
)

// shardRows is the most rows that training takes through the layers together.
const shardRows = 192

// A lesson turns training rows into inputs, and outputs into a loss. It is one
// goroutine's scratch space.
type lesson interface {
	// drawLevel returns the log σ at the quantile u of the levels to train on.
	drawLevel(u float64, random *rand.Rand) float64
	// pose stores the perceptron's inputs, levels apart. It may change q.noise.
	pose(inputs kernel.Matrix, q *questions)
	// loss returns the sum of the losses of the rows last posed.
	loss(outputs kernel.Matrix) float64
	// gradient stores the derivative of loss by each output.
	gradient(dst, outputs kernel.Matrix)
}

// questions are a block of rows with the noise to add to them.
type questions struct {
	rows   []int32
	sigma  []float32
	noise  kernel.Matrix // standard normal
	random *rand.Rand
}

// A student is a set of weights packed for training.
type student struct {
	weights
	ahead, back []kernel.Packed
	dropout     dropout // nil for none
}

// A dropout is a long run of factors, 0 for a share of the hidden units and above 1
// for the others. Masks start anywhere in it, which is as good as drawing them anew.
type dropout []float32

const maskStarts, maskStep = 4096, 16

func newDropout(share float32, width int, seed uint64) dropout {
	if share == 0 {
		return nil
	}
	d := kernel.NewMatrix(1, maskStarts*maskStep+shardRows*width).Data
	kernel.Uniform(d, 1, kernel.Key{Seed: seed, Purpose: kernel.TrainMask}, 0)
	for i, u := range d {
		if d[i] = 0; u > share {
			d[i] = 1 / (1 - share)
		}
	}
	return d
}

func (d dropout) mask(rows, width int, random *rand.Rand) kernel.Matrix {
	return kernel.Dense(d[maskStep*random.IntN(maskStarts):], rows, width)
}

func newStudent(w weights) *student {
	s := &student{weights: w, ahead: make([]kernel.Packed, len(w.layers)), back: make([]kernel.Packed, len(w.layers))}
	for l := range w.layers {
		s.repack(l)
	}
	return s
}

// repack must follow a change to layer l.
func (s *student) repack(l int) {
	s.ahead[l].Set(withoutBias(s.layers[l]))
	if l > 0 {
		s.back[l].SetTransposed(s.layers[l].Slice(0, s.width))
	}
}

// A worker takes blocks of rows forwards and backwards through a student.
type worker struct {
	lesson
	questions
	span levels
	dim  int
	pcg  rand.PCG

	values []kernel.Matrix // the inputs of each layer, then the outputs
	slopes []kernel.Matrix
	sums   kernel.Matrix // the gradient at a layer's sums
	stream kernel.Matrix // and at its outputs
}

func newWorker(c *course, s shape) *worker {
	w := &worker{lesson: c.newLesson(), span: c.head.levels(), dim: c.codec.Dim()}
	w.values, w.slopes = make([]kernel.Matrix, s.depth+2), make([]kernel.Matrix, s.depth)
	w.random = rand.New(&w.pcg)
	return w
}

// forward noises rows and returns the student's outputs for them. The key and the
// place of the first row among that key's decide all that is random.
func (w *worker) forward(s *student, rows []int32, key kernel.Key, place int) kernel.Matrix {
	n := len(rows)
	w.rows = rows
	w.noise.Resize(n, w.dim)
	kernel.Normal(flat(w.noise), w.dim, key, uint64(place))
	var words [4]uint32
	key.Purpose = kernel.TrainLevel
	kernel.Bits(words[:], len(words), key, uint64(place))
	w.pcg.Seed(uint64(words[0])<<32|uint64(words[1]), uint64(words[2])<<32|uint64(words[3]))

	inputs := &w.values[0]
	inputs.Resize(n, s.inputs+levelFeatures)
	resize(&w.sigma, n)
	for i := range n {
		// Each block has one row in each of n equal strata of the levels.
		u := (float64(i) + float64(w.random.Float64())) / float64(n)
		logSigma := w.drawLevel(u, w.random)
		w.sigma[i] = float32(portable.Exp(logSigma))
		w.span.features(inputs.Row(i)[s.inputs:], logSigma)
	}
	w.pose(inputs.Columns(0, s.inputs), &w.questions)

	for l, layer := range s.layers {
		w.values[l+1].Resize(n, layer.Cols)
		if l == s.depth && s.direct > 0 {
			join(&w.stream, w.values[l], inputs.Columns(0, s.direct))
			w.values[l], w.stream = w.stream, w.values[l]
		}
		y, f := w.values[l+1], s.fused(l, w.values[l], w.slopes)
		if s.dropout == nil || l == s.depth {
			kernel.Product(y, w.values[l], &s.ahead[l], f)
			continue
		}
		residual := f.Residual
		f.Residual, f.Times = kernel.Matrix{}, s.dropout.mask(n, s.width, w.random)
		kernel.Product(y, w.values[l], &s.ahead[l], f)
		kernel.Mul(flat(f.Slope), flat(f.Slope), flat(f.Times))
		if residual.Data != nil {
			kernel.Add(flat(y), flat(y), flat(residual))
		}
	}
	return w.values[s.depth+1]
}

// backward adds the gradient of the loss of the last forward to sum.
func (w *worker) backward(s *student, sum weights) {
	outputs := w.values[s.depth+1]
	w.sums.Resize(outputs.Rows, outputs.Cols)
	w.stream.Resize(outputs.Rows, s.width)
	w.gradient(w.sums, outputs)
	for l := s.depth; ; l-- {
		kernel.AddGradient(withoutBias(sum.layers[l]), w.values[l], w.sums)
		kernel.AddRows(bias(sum.layers[l]), w.sums)
		if l == 0 {
			return
		}
		var f kernel.Fused
		if s.residual && l < s.depth {
			f.Start = w.stream
		}
		kernel.Product(w.stream, w.sums, &s.back[l], f)
		w.sums.Resize(outputs.Rows, s.width)
		kernel.Mul(flat(w.sums), flat(w.stream), flat(w.slopes[l-1]))
	}
}
