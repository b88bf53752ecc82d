package tabular

import (
	"math"
	"reflect"
	"slices"
	"sync"

	"github.com/ebb-sampler/ebb/internal/mlp"
	"github.com/ebb-sampler/ebb/internal/vector"
)

// A network gives the law of one cell from some features of its row.
type network struct {
	spec
	*head
	blocks []*block
	runs   [][2]int // where the blocks are among a row's features, joined where they touch
	inputs int      // of features, before those about the anchors

	// ownAnchors says that its anchors are those that its column's features refer to.
	ownAnchors bool

	weights mlp.Weights
	packed  func() *mlp.Perceptron
}

// A spec is what a model's file says of a network, beside its weights.
type spec struct {
	Reads   []int    `json:"reads,omitempty"` // the columns whose features it has, in order
	Anchors []anchor `json:"anchors,omitempty"`
	// A width of 0 is no network: nothing was found that the cell depends on.
	Width int `json:"width,omitempty"`
	Depth int `json:"depth,omitempty"`
	// Discount is taken from the logits of the components that have no anchor, in a row that has one.
	Discount float32 `json:"discount,omitempty"`
}

func newNetwork(l *layout, column int, s spec) *network {
	if s.Width == 0 {
		s = spec{}
	}
	n := &network{spec: s, head: newHead(l.marginals[column], s.Anchors, s.Width == 0), ownAnchors: reflect.DeepEqual(s.Anchors, l.anchors[column])}
	for _, j := range s.Reads {
		for _, k := range l.needing[j] {
			b := &l.blocks[k]
			if b.column != j || slices.Contains(b.needs, column) {
				continue
			}
			n.blocks, n.inputs = append(n.blocks, b), n.inputs+b.size
			if last := len(n.runs) - 1; last >= 0 && n.runs[last][1] == b.from {
				n.runs[last][1] += b.size
			} else {
				n.runs = append(n.runs, [2]int{b.from, b.from + b.size})
			}
		}
	}
	n.packed = sync.OnceValue(func() *mlp.Perceptron { return n.weights.Pack() })
	return n
}

// maxDirect is the most products on the path from the inputs straight to the outputs.
const maxDirect = 8192

func (n *network) shape() mlp.Shape {
	s := mlp.Shape{Inputs: n.inputs + frameFeatures*len(n.anchors), Width: n.Width, Depth: n.Depth, Outputs: n.outputs(), Residual: true}
	if s.Inputs*s.Outputs <= maxDirect {
		s.Direct = s.Inputs
	}
	return s
}

// gather copies the network's part of a row's features to dst, and returns the rest of dst.
func (n *network) gather(dst, features []float32) []float32 {
	for _, run := range n.runs {
		dst = dst[copy(dst, features[run[0]:run[1]]):]
	}
	return dst
}

// admit takes from a row's logits the options of the anchors that it lacks, and the discount if it has any.
func (n *network) admit(logits []float32, anchors []placed) {
	discount := float32(0)
	for k := range anchors {
		if !math.IsNaN(anchors[k].value) {
			discount = n.Discount
			continue
		}
		for _, span := range n.optionsOf(k) {
			vector.Fill(logits[span[0]:span[1]], never)
		}
	}
	for option := n.firstComponent; option < n.firstAnchored() && discount != 0; option++ {
		logits[option] -= discount
	}
}

// needs returns the columns that the network's inputs depend on.
func (n *network) needs() (columns []int) {
	for _, b := range n.blocks {
		columns = append(columns, b.needs...)
	}
	for _, a := range n.anchors {
		columns = append(columns, a.Columns...)
	}
	slices.Sort(columns)
	return slices.Compact(columns)
}
