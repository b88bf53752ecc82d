package tabular

import (
	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/mlp"
	"github.com/ebb-sampler/ebb/internal/vector"
)

// An evaluator is the scratch space for running a network on some rows.
type evaluator struct {
	// features has those of each row of the block, and room beyond them for those of any network's anchors.
	features kernel.Matrix

	inputs                    kernel.Matrix // a part of features, or gathered
	gathered, covered, priors kernel.Matrix
	activations               mlp.Activations
	anchors                   []placed // row by row
}

// evaluate returns the law of a cell for each of some rows, which are in the order of the block.
// It is a row of outputs with shares in place of logits.
func (e *evaluator) evaluate(n *network, rows []*row) kernel.Matrix {
	if n.Width == 0 {
		e.priors.Resize(1, n.outputs())
		clear(e.priors.Data)
		n.prior(e.priors.Data)
		kernel.Softmax(e.priors.Columns(0, n.options))
		return kernel.Matrix{Rows: len(rows), Cols: e.priors.Cols, Data: e.priors.Data} // the same row for all
	}
	anchors := len(n.anchors)
	vector.Resize(&e.anchors, len(rows)*anchors)
	if first := rows[0].index; len(n.runs) == 1 && rows[len(rows)-1].index == first+len(rows)-1 {
		// The inputs are read where they lie. Those of the anchors cover other features meanwhile.
		e.inputs = e.features.Slice(first, first+len(rows)).Columns(n.runs[0][0], n.runs[0][0]+n.weights.Inputs)
		covered := e.inputs.Columns(n.inputs, e.inputs.Cols)
		e.covered.Resize(covered.Rows, covered.Cols)
		kernel.Copy(e.covered, covered)
		defer kernel.Copy(covered, e.covered)
	} else {
		e.gathered.Resize(len(rows), n.weights.Inputs)
		e.inputs = e.gathered
		for i, r := range rows {
			n.gather(e.inputs.Row(i), r.features)
		}
	}
	for k := range anchors {
		e.place(n, k, rows)
	}
	outputs := n.packed().Forward(&e.activations, e.inputs, nil)
	for i := 0; i < len(rows) && anchors > 0; i++ {
		n.admit(outputs.Row(i), e.anchors[i*anchors:][:anchors])
	}
	kernel.Softmax(outputs.Columns(0, n.options))
	return outputs
}

// place places anchor k in each row. Where an earlier row had the same value, it copies that one.
func (e *evaluator) place(n *network, k int, rows []*row) {
	var recent [256]uint16 // rows, by the slot of their value
	a, anchors, features := &n.anchors[k], len(n.anchors), e.inputs.Data[n.inputs+k*frameFeatures:]
	for i, r := range rows {
		value := a.value(r.cells)
		slot := &recent[slotOf(value)]
		p, f := &e.anchors[i*anchors+k], (*[frameFeatures]float32)(features[i*e.inputs.Stride:])
		if twin := int(*slot); twin < i && e.anchors[twin*anchors+k].value == value {
			*p, *f = e.anchors[twin*anchors+k], [frameFeatures]float32(features[twin*e.inputs.Stride:])
			continue
		}
		n.placeAt(p, f[:], k, value)
		*slot = uint16(i)
	}
}
