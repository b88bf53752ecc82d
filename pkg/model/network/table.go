package network

import (
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/onehot"
	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/mlp"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/internal/vector"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// A tableHead makes a denoiser of a table's rows from the perceptron.
//
// The inputs are what each part's own observation says of it, noisy or given: the
// posterior of a choice under its prior, and moments of the posterior of a number
// under the normal law. The outputs replace those priors: a logit for each choice,
// and a normal mixture for each number. The denoised row is the posterior mean
// under them, so the network never has to learn to copy what it can already see.
//
// Blocks are held transposed, a coordinate to a row, so that the kernels run
// along the rows of the batch.
type tableHead struct {
	choices []choice
	numbers []number

	// For each option of each choice: the logarithm of its prior, what is added to
	// its posterior before the logarithm, and that logarithm at the prior.
	logPrior, floor, logCentre []float32
}

// A choice is a one-hot part.
type choice struct {
	onehot.Part
	from, end int // its options among those of all the choices
}

// A number is a numeric part.
type number struct {
	onehot.Part
	gate int // the option on which it counts, or −1 if it always does
}

const (
	never   = -1e30 // a logit that no evidence outweighs
	logGain = 0.3   // brings the logarithm of a posterior near unit scale
)

func newTableHead(c *onehot.Table) *tableHead {
	h := new(tableHead)
	for _, part := range c.Parts() {
		from := len(h.logPrior)
		switch {
		case part.Prior != nil:
			h.choices = append(h.choices, choice{part, from, from + len(part.Prior)})
			for _, p := range part.Prior {
				h.logPrior = append(h.logPrior, float32(portable.Log(max(float64(p), 1e-12))))
				floor := float32(p/10) + 1e-4
				h.floor, h.logCentre = append(h.floor, floor), append(h.logCentre, float32(portable.Log(float64(p+floor))))
			}
		case part.Gated:
			h.numbers = append(h.numbers, number{part, from - 1})
		default:
			h.numbers = append(h.numbers, number{part, -1})
		}
	}
	return h
}

// maxDirect is the most inputs that reach the last layer directly. Shares of
// options that repeat each other come out too low without that exact linear path,
// but it costs the square of their number.
const maxDirect = 448

func (h *tableHead) shape(width, depth int) mlp.Shape {
	options, numbers := len(h.logPrior), len(h.numbers)
	s := mlp.Shape{
		Inputs: options + numberFeatures*numbers, Context: levelFeatures, Outputs: options + 3*components*numbers,
		Width: width, Depth: depth, Residual: true,
	}
	if options+numbers <= maxDirect { // the options, and the numbers' means
		s.Direct = options + numbers
	}
	return s
}

func (h *tableHead) levels() levels { return newLevels(0.01, 40) }

func (h *tableHead) describe(info *diffusion.Info) {
	info.Mean, info.Variance = make([]float64, info.Dim), slices.Repeat([]float64{1}, info.Dim)
	for _, c := range h.choices {
		for k, p := range c.Prior {
			mean := float64(onehot.Height * float64(p))
			info.Mean[c.Offset+k], info.Variance[c.Offset+k] = mean, mean*(onehot.Height-mean)
		}
	}
	// Stochastic solvers need four times the steps to keep the shares of rare options.
	info.Prefer = diffusion.Preference{Solver: "unipc", Grid: "karras", Steps: 32}
}

func (h *tableHead) newPass() pass { return &tablePass{tableHead: h} }

type tablePass struct {
	*tableHead
	sigma2 float32

	variance, gain, ones []float32 // for each row of the block: σ², Height/σ² and 1
	x, features, outputs kernel.Matrix
	evidence             kernel.Matrix // the options' logits before the network's
	mixture              mixture
}

func (p *tablePass) setLevel(sigma float64) {
	sigma = min(max(sigma, 1e-6), 1e12) // beyond, float32 sees no difference, or overflows
	p.sigma2 = float32(sigma * sigma)
}

func (p *tablePass) read(inputs kernel.Matrix, x diffusion.Batch) {
	vector.Fill(vector.Resize(&p.variance, x.Rows), p.sigma2)
	p.observe(inputs, x)
}

// observe stores the inputs for rows whose noise has the variances p.variance.
func (p *tablePass) observe(inputs kernel.Matrix, x diffusion.Batch) {
	options := len(p.logPrior)
	vector.Transposed(&p.x, kernel.Dense(x.Data, x.Rows, x.Dim))
	p.features.Resize(inputs.Cols, x.Rows)
	p.evidence.Resize(options, x.Rows)
	vector.Fill(vector.Resize(&p.ones, x.Rows), 1)
	vector.Resize(&p.gain, x.Rows)
	for i, v := range p.variance {
		p.gain[i] = onehot.Height / v
	}
	for _, c := range p.choices {
		for k := c.from; k < c.end; k++ {
			logits := p.evidence.Row(k)
			kernel.Mul(logits, p.x.Row(c.Offset+k-c.from), p.gain)
			vector.AddScaled(logits, logits, p.logPrior[k], p.ones)
		}
	}
	p.mixture.observe(p.numbers, p.x, p.variance)
	p.limit(x)

	copy(p.features.Data, vector.Flat(p.evidence))
	p.softmax(p.features)
	numbers := p.features.Slice(options, inputs.Cols)
	p.mixture.features(numbers)
	for j, n := range p.numbers {
		for k := j; n.gate >= 0 && k < numbers.Rows; k += len(p.numbers) {
			kernel.Mul(numbers.Row(k), numbers.Row(k), p.features.Row(n.gate))
		}
	}
	// An option that is a copy of another takes the other's log odds as its logit.
	// So the network is given logarithms, floored where they no longer matter.
	for k, floor := range p.floor {
		row := p.features.Row(k)
		vector.AddScaled(row, row, floor, p.ones)
		kernel.Log(row, row)
		kernel.Combine(row, vector.Term(logGain, row), vector.Term(-logGain*p.logCentre[k], p.ones))
	}
	kernel.Transpose(inputs, p.features)
}

// limit adds what is given about the rows to the evidence.
func (p *tablePass) limit(x diffusion.Batch) {
	width := x.GivenDim()
	for i := 0; i < x.Rows && width > 0; i++ {
		given := x.Given[i*width:][:width]
		for c := range p.choices {
			c := &p.choices[c]
			limit := c.Limit(given)
			for k := 0; limit != (onehot.Limit{}) && k < len(c.Prior); k++ {
				if !limit.Allows(k, len(c.Prior)) {
					p.evidence.Data[(c.from+k)*x.Rows+i] = never
				}
			}
		}
		for j := range p.numbers {
			n := &p.numbers[j]
			if limit := n.Limit(given); limit.Last != 0 {
				logMass := p.mixture.limit(j*x.Rows+i, float64(limit.From), float64(limit.To))
				if n.gate >= 0 {
					p.evidence.Data[n.gate*x.Rows+i] += float32(logMass)
				}
			}
		}
	}
}

func (p *tablePass) softmax(logits kernel.Matrix) {
	for _, c := range p.choices {
		kernel.SoftmaxColumns(logits.Slice(c.from, c.end))
	}
}

// infer returns the posterior of each option, and readies that of each number.
func (p *tablePass) infer(outputs kernel.Matrix) kernel.Matrix {
	vector.Transposed(&p.outputs, outputs)
	posterior := p.outputs.Slice(0, len(p.logPrior))
	kernel.Add(vector.Flat(posterior), vector.Flat(posterior), vector.Flat(p.evidence))
	p.softmax(posterior)
	p.mixture.infer(p.outputs.Slice(posterior.Rows, p.outputs.Rows))
	return posterior
}

func (p *tablePass) answer(dst, x diffusion.Batch, outputs kernel.Matrix) {
	posterior := p.infer(outputs)
	for _, c := range p.choices {
		kernel.Combine(vector.Flat(p.x.Slice(c.Offset, c.Offset+len(c.Prior))), vector.Term(onehot.Height, vector.Flat(posterior.Slice(c.from, c.end))))
	}
	means := p.mixture.posteriorMeans()
	for j, n := range p.numbers {
		row, mean := p.x.Row(n.Offset), means[j*x.Rows:][:x.Rows]
		if n.gate < 0 {
			copy(row, mean)
			continue
		}
		// Where the number does not count, it is a normal draw of its own.
		vector.Scale(row, 1/(1+p.sigma2))
		vector.AddScaled(mean, mean, -1, row)
		kernel.Mul(mean, mean, posterior.Row(n.gate))
		kernel.Add(row, row, mean)
	}
	kernel.Transpose(kernel.Dense(dst.Data, dst.Rows, dst.Dim), p.x)
}
