package privacy

import (
	"github.com/ebb-sampler/ebb/internal/columns/numbering"
	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A partition sorts rows into classes, numbered in the order in which they come.
type partition struct {
	of    []int32 // the class of each row
	first []int32 // the first row of each class
	size  []int32 // the rows of each class

	chance float64 // that two rows are of one class
}

// partitionBy puts rows with equal keys in one class.
func partitionBy(rows int, key func(row int) uint64) partition {
	var classes numbering.Index
	of := make([]int32, rows)
	for i := range of {
		of[i] = classes.Number(key(i))
	}
	return newPartition(of, classes.Len())
}

func newPartition(of []int32, classes int) partition {
	p := partition{of: of, first: make([]int32, classes), size: make([]int32, classes)}
	for i, class := range of {
		if p.size[class] == 0 {
			p.first[class] = int32(i)
		}
		p.size[class]++
	}
	var pairs int64
	for _, n := range p.size {
		pairs += int64(n) * int64(n)
	}
	p.chance = float64(pairs) / float64(int64(len(of))*int64(len(of)))
	return p
}

// partitionOf sorts rows by their cells in a column. Blanks are one class, except
// in an identifier, where a row that names nobody is a class of its own.
func partitionOf(f *table.Frame, j int) partition {
	if f.Schema.Columns[j].Kind == table.Identifier {
		return partitionBy(f.Rows, func(i int) uint64 {
			if class, ok := f.Class(i, j); ok {
				return class
			}
			return 1<<63 + uint64(i)
		})
	}
	return partitionBy(f.Rows, func(i int) uint64 { return numbering.Key(f.At(i, j)) })
}

func (p partition) classes() int { return len(p.first) }

// repeats returns the number of rows whose class came before.
func (p partition) repeats() int { return len(p.of) - p.classes() }

// apart gives a class of its own to each row that passes a test.
func (p partition) apart(alone func(row int) bool) partition {
	of, renamed, classes := make([]int32, len(p.of)), make([]int32, p.classes()), int32(0)
	for i, class := range p.of {
		switch {
		case alone(i):
			classes++
			of[i] = classes - 1
		case renamed[class] == 0:
			classes++
			renamed[class] = classes
			fallthrough
		default:
			of[i] = renamed[class] - 1
		}
	}
	return newPartition(of, int(classes))
}

// refine splits the classes of p by those of q.
func (p partition) refine(q partition) partition {
	return partitionBy(len(p.of), func(i int) uint64 { return uint64(p.of[i])<<32 | uint64(q.of[i]) })
}

// join merges the classes of p that a class of q links.
func (p partition) join(q partition) partition {
	parent := lists.UpTo[int32](p.classes())
	root := func(c int32) int32 {
		for ; parent[c] != c; c = parent[c] {
			parent[c] = parent[parent[c]]
		}
		return c
	}
	for i, class := range q.of {
		parent[root(p.of[i])] = root(p.of[q.first[class]])
	}
	return partitionBy(len(p.of), func(i int) uint64 { return uint64(root(p.of[i])) })
}

// recurring returns the share of rows whose class has another row.
func (p partition) recurring() float64 {
	rows := 0
	for _, n := range p.size {
		if n > 1 {
			rows += int(n)
		}
	}
	return float64(rows) / float64(len(p.of))
}

// pairs returns a bounded sample of pairs of rows of one class. No class gives
// many, so that one common value does not speak for a column.
func (p partition) pairs() [][2]int32 {
	const wanted = 2000
	each := int32(max(4, wanted/p.classes()))
	var all [][2]int32
	taken := make([]int32, p.classes())
	for i, class := range p.of {
		// The rows are spread over the class, since neighbours in a file are alike.
		stride := max(1, p.size[class]/each)
		if taken[class]++; int32(i) != p.first[class] && taken[class]%stride == 0 {
			all = append(all, [2]int32{p.first[class], int32(i)})
		}
	}
	if len(all) <= wanted {
		return all
	}
	some := make([][2]int32, wanted)
	for k := range some {
		some[k] = all[int64(k)*int64(len(all))/wanted]
	}
	return some
}

// agreement returns the share of pairs whose rows are of one class.
func (p partition) agreement(pairs [][2]int32) float64 {
	same := 0
	for _, pair := range pairs {
		if p.of[pair[0]] == p.of[pair[1]] {
			same++
		}
	}
	return float64(same) / float64(max(1, len(pairs)))
}

// follows reports whether p is all but constant over pairs, and not because it is
// nearly constant everywhere.
func (p partition) follows(pairs [][2]int32) bool {
	const slack = 0.04 // of the disagreement that chance would give
	return p.classes() > 1 && 1-p.agreement(pairs) <= slack*(1-p.chance)
}

// members returns the rows of each class.
func (p partition) members() [][]int32 {
	if len(p.of) == 0 {
		return nil
	}
	return numbering.Members(p.of)
}
