package onnx

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// An element is a TensorProto.DataType.
type element uint64

const (
	float32s element = 1
	int32s   element = 6
	int64s   element = 7
	float64s element = 11
)

func (e element) whole() bool { return e == int32s || e == int64s }

// A port is an input or an output of a graph.
type port struct {
	name    string
	element element
	dims    []int // 0 where the graph leaves a size open
}

// roles names the ports that have each meaning.
type roles struct {
	Sample    string `json:"sample" yaml:"sample"`
	Time      string `json:"time" yaml:"time"`
	Class     string `json:"class,omitempty" yaml:"class"`
	Condition string `json:"condition,omitempty" yaml:"condition"`
	Output    string `json:"output" yaml:"output"`
}

// A signature is how a graph is called.
type signature struct {
	sample, time, output port
	class, condition     port // each has no name if the graph takes none
}

const (
	modelGraph       = 7
	graphInitializer = 5
	graphInput       = 11
	graphOutput      = 12
)

// ports returns a graph's inputs or outputs, without the weights that old
// exporters list among the inputs.
func ports(graph []byte, which protowire.Number) (list []port) {
	weights := map[string]bool{}
	for _, f := range all(graph, modelGraph, graphInitializer, tensorName) {
		weights[string(f.content)] = true
	}
	for _, f := range all(graph, modelGraph, which) {
		tensor := one(f.content, 2, 1).content // ValueInfoProto.type.tensor_type
		p := port{name: string(one(f.content, 1).content), element: element(one(tensor, 1).value)}
		for _, dim := range all(tensor, 2, 1) { // shape.dim
			p.dims = append(p.dims, int(min(max(int64(one(dim.content, 1).value), 0), math.MaxInt32)))
		}
		if !weights[p.name] {
			list = append(list, p)
		}
	}
	return list
}

var (
	timeName      = regexp.MustCompile(`(?i)time|step|sigma|^t$`)
	className     = regexp.MustCompile(`(?i)class|label|^[yc]$`)
	conditionName = regexp.MustCompile(`(?i)hidden_states|embed|context|cond|text|prompt`)
)

// readSignature finds the port for each role. Where the user has named none,
// the sample is the input with the most axes, names tell the time from the
// class, a vector of floats is the condition, and the output is the first.
func readSignature(graph []byte, named roles) (s signature, err error) {
	inputs, outputs := ports(graph, graphInput), ports(graph, graphOutput)
	if len(outputs) == 0 {
		return s, errMalformed
	}
	if len(inputs) < 2 || len(inputs) > 4 {
		return s, fmt.Errorf("the graph has the inputs %.40q, and must have a sample, a time and at most a class and a condition", names(inputs[:min(len(inputs), 8)]))
	}
	for _, role := range []struct {
		port *port
		name string
		from *[]port
	}{{&s.sample, named.Sample, &inputs}, {&s.time, named.Time, &inputs}, {&s.class, named.Class, &inputs}, {&s.condition, named.Condition, &inputs}, {&s.output, named.Output, &outputs}} {
		if role.name != "" && !take(role.port, role.from, func(p port) bool { return p.name == role.name }) {
			return s, fmt.Errorf("the graph has no %.40q: choose from %.40q", role.name, names(*role.from))
		}
	}
	take(&s.output, &outputs, func(port) bool { return true })
	take(&s.condition, &inputs, func(p port) bool { return len(inputs) > 2 && p.isVector() && conditionName.MatchString(p.name) })
	take(&s.sample, &inputs, func(p port) bool {
		return !slices.ContainsFunc(inputs, func(q port) bool { return len(q.dims) > len(p.dims) })
	})
	take(&s.time, &inputs, func(p port) bool { return timeName.MatchString(p.name) })
	take(&s.condition, &inputs, port.isVector)
	take(&s.class, &inputs, func(p port) bool { return className.MatchString(p.name) })
	take(&s.time, &inputs, func(port) bool { return len(inputs) == 1 })
	take(&s.class, &inputs, func(p port) bool { return len(inputs) == 1 && p.element.whole() })
	if len(inputs) > 0 || s.time.name == "" {
		return s, fmt.Errorf("cannot tell which input is the time and which the class, with %.40q left over: say so under names", names(inputs))
	}
	return s, s.validate()
}

// take moves the first port that fits from a list to dst, unless dst is set.
func take(dst *port, from *[]port, fits func(port) bool) bool {
	i := slices.IndexFunc(*from, fits)
	if dst.name != "" || i < 0 {
		return false
	}
	*dst, *from = (*from)[i], slices.Concat((*from)[:i], (*from)[i+1:])
	return true
}

func names(list []port) (names []string) {
	for _, p := range list {
		names = append(names, p.name)
	}
	return names
}

func (s signature) roles() roles {
	return roles{Sample: s.sample.name, Time: s.time.name, Class: s.class.name, Condition: s.condition.name, Output: s.output.name}
}

// batch returns the only number of rows that the graph takes, or 0 if it takes any.
func (s signature) batch() int { return s.sample.dims[0] }

func (s signature) validate() error {
	switch {
	case len(s.sample.dims) < 2:
		return fmt.Errorf("the input %.40q needs an axis for the batch, and at least one more", s.sample.name)
	case s.sample.element != float32s || s.output.element != float32s:
		return fmt.Errorf("%.40q and %.40q must be float32, whatever the graph uses inside", s.sample.name, s.output.name)
	case s.class.name != "" && s.class.shared() && s.batch() != 1:
		return fmt.Errorf("the input %.40q must have a class for each row", s.class.name)
	case s.condition.name != "" && (s.condition.element != float32s || len(s.condition.dims) < 2 || s.condition.dims[0] != 0 && s.condition.dims[0] != s.batch()):
		return fmt.Errorf("the input %.40q must have a float32 vector for each row", s.condition.name)
	}
	for _, p := range []port{s.time, s.class} {
		if p.name == "" {
			continue
		}
		if !p.element.whole() && p.element != float32s && p.element != float64s {
			return fmt.Errorf("the input %.40q must be float32, float64, int32 or int64", p.name)
		}
		if !p.shared() && (p.dims[0] != 0 && p.dims[0] != s.batch() || slices.Max(append(p.dims[1:], 1)) > 1) {
			return fmt.Errorf("the input %.40q has the shape %v, and must hold one number, or one for each row", p.name, p.dims)
		}
	}
	return nil
}

// shared reports whether the port has one number for a whole batch.
func (p port) shared() bool {
	return !slices.ContainsFunc(p.dims, func(n int) bool { return n != 1 })
}

// isVector reports whether the port can have several floats for a row.
func (p port) isVector() bool {
	return p.element == float32s && len(p.dims) > 1 && !(port{dims: p.dims[1:]}).shared()
}

func fits(dims, shape []int) bool {
	return slices.EqualFunc(dims, shape, func(dim, size int) bool { return dim == 0 || dim == size })
}

// conditionShape is like rowShape, and is nil if the graph takes no condition.
func (s signature) conditionShape(stated []int) ([]int, error) {
	if s.condition.name == "" {
		if stated != nil {
			return nil, errors.New("the model has a condition, and its graph takes none")
		}
		return nil, nil
	}
	switch own := s.condition.dims[1:]; {
	case stated == nil && slices.Contains(own, 0):
		return nil, fmt.Errorf("the graph leaves the size of %.40q open: give its shape, as in condition: [77, 768]", s.condition.name)
	case stated == nil:
		return own, nil
	case !fits(own, stated):
		return nil, fmt.Errorf("the condition's shape %v does not fit the graph's %v", stated, own)
	}
	return stated, nil
}

// inputs returns the names of the inputs, in the order of a call.
func (s signature) inputs() []string {
	return slices.DeleteFunc(names([]port{s.sample, s.time, s.class, s.condition}), func(name string) bool { return name == "" })
}

// rowShape returns the shape of a row: the one stated, which may be nil, if the
// graph allows it, or else the graph's own.
func (s signature) rowShape(stated []int) ([]int, error) {
	own := s.sample.dims[1:]
	switch {
	case stated == nil && slices.Contains(own, 0):
		return nil, errors.New("the graph leaves the size of a row open: give its shape, as in shape: [3, 32, 32]")
	case stated == nil:
		stated = own
	case !fits(own, stated):
		return nil, fmt.Errorf("the shape %v does not fit the graph's rows of %v", stated, own)
	}
	if out := s.output.dims; len(out) > 0 && !fits(out[1:], stated) {
		return nil, fmt.Errorf("the output %.40q has rows of %v, and must have the sample's, %v", s.output.name, out[1:], stated)
	}
	return stated, nil
}
