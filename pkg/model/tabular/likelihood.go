package tabular

import (
	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/vector"
)

// A likelihood is the scratch space for the loss of a block of cells. Its matrices have a column
// for each cell, so that vectors run along the cells.
type likelihood struct {
	*head
	seen    kernel.Matrix // the observations
	placed  kernel.Matrix // the features of the anchors, of which the first says that one is there
	chances []float32     // of each cell
	// shares, if not nil, receives the share of each option.
	shares   *kernel.Matrix
	discount float32 // as a spec has it

	gradient kernel.Matrix // of each cell's negative log chance, by each output
	mass     kernel.Matrix // of each component
	scratch  []float32
}

// evaluate stores the chances and the gradient, for outputs that have a row for each cell.
func (l *likelihood) evaluate(outputs kernel.Matrix) {
	n, all := len(l.frames), vector.Transposed(&l.gradient, outputs)
	shares, means, logScales := all.Slice(0, l.options), all.Slice(l.options, l.options+n), all.Slice(l.options+n, all.Rows)
	l.closeAbsent(shares)
	l.applyDiscount(shares)
	kernel.SoftmaxColumns(shares)
	if l.shares != nil {
		l.shares.Resize(shares.Rows, shares.Cols)
		copy(l.shares.Data, shares.Data)
	}
	vector.Fill(vector.Resize(&l.chances, outputs.Rows), 1e-30)
	l.mass.Resize(n, outputs.Rows)
	for k, frame := range l.frames {
		mass := l.mass.Row(k)
		kernel.LogisticMass(mass, means.Row(k), logScales.Row(k), l.seen.Row(l.interval(frame)), l.seen.Row(l.interval(frame)+1))
		kernel.Mul(mass, mass, shares.Row(l.firstComponent+k))
		kernel.Add(l.chances, l.chances, mass)
	}
	l.addPoints(shares)

	// The gradient by a logit is its option's prior share less its posterior share.
	minusInverse := vector.Resize(&l.scratch, outputs.Rows)
	for i, chance := range l.chances {
		minusInverse[i] = -1 / chance
	}
	l.subtractPoints(shares, minusInverse)
	for k := range n {
		kernel.Mul(l.mass.Row(k), l.mass.Row(k), minusInverse)
	}
	minusPosterior, components := vector.Flat(l.mass), vector.Flat(shares.Slice(l.firstComponent, l.options))
	kernel.Add(components, components, minusPosterior)
	kernel.Mul(vector.Flat(means), vector.Flat(means), minusPosterior)
	kernel.Mul(vector.Flat(logScales), vector.Flat(logScales), minusPosterior)
	l.spreadWithheld(shares)
}

// closeAbsent takes away the options of the anchors that a cell lacks.
func (l *likelihood) closeAbsent(logits kernel.Matrix) {
	penalty := vector.Resize(&l.scratch, logits.Cols)
	for k := range l.anchors {
		for i, there := range l.placed.Row(k * frameFeatures) {
			penalty[i] = never * (1 - there)
		}
		for _, span := range l.optionsOf(k) {
			for option := span[0]; option < span[1]; option++ {
				kernel.Add(logits.Row(option), logits.Row(option), penalty)
			}
		}
	}
}

func (l *likelihood) applyDiscount(logits kernel.Matrix) {
	if l.discount == 0 {
		return
	}
	anchored := l.anchored()
	for option := l.firstComponent; option < l.firstAnchored(); option++ {
		kernel.Combine(logits.Row(option), vector.Term(1, logits.Row(option)), vector.Term(-l.discount, anchored))
	}
}

// addPoints adds to each cell's chance the shares of the blank, the atom and the offsets that it equals.
func (l *likelihood) addPoints(shares kernel.Matrix) {
	for k := range l.points {
		for i, option := range l.seen.Row(k) {
			l.chances[i] += float32(shares.Data[int(max(int32(option), 0))*shares.Stride+i] * isPoint(option))
		}
	}
}

func (l *likelihood) subtractPoints(shares kernel.Matrix, minusInverse []float32) {
	for k := range l.points {
		for i, option := range l.seen.Row(k) {
			share := &shares.Data[int(max(int32(option), 0))*shares.Stride+i]
			*share += float32(*share * isPoint(option) * minusInverse[i])
		}
	}
}

// isPoint returns 1 for an option and 0 for none. It spares the loops a branch that could not be foreseen.
func isPoint(option float32) float32 { return float32(int32(option)>>31 + 1) }

// spreadWithheld finishes the cells that any option but the blank stands for. So far they have equalled none.
func (l *likelihood) spreadWithheld(shares kernel.Matrix) {
	for i, option := range l.seen.Row(0) {
		if option != withheld {
			continue
		}
		for k := 1; k < l.options; k++ {
			l.chances[i] += shares.Row(k)[i]
		}
		for k := 1; k < l.options; k++ {
			shares.Row(k)[i] -= shares.Row(k)[i] / l.chances[i]
		}
	}
}
