package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/model"
)

// A tensor may name another file for its values, which ONNX Runtime would open.
// So the client copies such values into the graph, and a worker refuses a graph
// that still names a file.

// holds lists every way from a model to a tensor: for each type of message, the
// type of each field that can lead to one.
var holds = map[string]map[protowire.Number]string{
	"model":     {7: "graph", 20: "training", 25: "function"},
	"training":  {1: "graph", 2: "graph"},
	"function":  {7: "node", 11: "attribute"},
	"graph":     {1: "node", 5: "tensor", 15: "sparse"},
	"node":      {5: "attribute"},
	"attribute": {5: "tensor", 6: "graph", 10: "tensor", 11: "graph", 22: "sparse", 23: "sparse"},
	"sparse":    {1: "tensor", 2: "tensor"},
}

const (
	nodeOperator   = 4
	tensorName     = 8
	tensorValues   = 9
	tensorExternal = 13 // pairs of a key and a value
	tensorLocation = 14 // 0 if the values are in the graph

	maxNesting = 100 // as in the protocol buffer library of ONNX Runtime
)

// A fetch returns the values of a tensor that names a file.
type fetch func(tensor []byte) ([]byte, error)

// selfContained returns a message in which no tensor names a file, or nil if the
// one given is such a message already.
func selfContained(message []byte, kind string, depth int, values fetch) (rewritten []byte, err error) {
	if depth > maxNesting {
		return nil, errors.New("the graph is nested too deeply")
	}
	if kind == "tensor" {
		return selfContainedTensor(message, values)
	}
	read := 0
	for f, err := range fields(message) {
		var content []byte
		if inner := holds[kind][f.number]; inner != "" {
			content, err = selfContained(f.content, inner, depth+1, values)
		}
		switch {
		case err != nil:
			return nil, err
		case kind == "node" && f.number == nodeOperator && string(f.content) == "EPContext":
			return nil, errors.New("the graph has an EPContext node, which can load compiled code from a file: use the model that it was compiled from")
		case content != nil && rewritten == nil:
			rewritten = appendField(message[:read:read], f.number, content)
		case content != nil:
			rewritten = appendField(rewritten, f.number, content)
		case rewritten != nil:
			rewritten = append(rewritten, f.whole...)
		}
		read += len(f.whole)
	}
	return rewritten, nil
}

func selfContainedTensor(tensor []byte, values fetch) ([]byte, error) {
	external := false
	var others [][]byte
	for f, err := range fields(tensor) {
		switch {
		case err != nil:
			return nil, err
		case f.number == tensorExternal || f.number == tensorLocation:
			external = external || f.value != 0 || f.content != nil
		default:
			others = append(others, f.whole)
		}
	}
	if !external {
		return nil, nil
	}
	content, err := values(tensor)
	if err != nil {
		return nil, fmt.Errorf("tensor %.80q: %w", one(tensor, tensorName).content, err)
	}
	return appendField(slices.Concat(others...), tensorValues, content), nil
}

// checkSelfContained reports whether a graph is well formed and names no file.
func checkSelfContained(graph []byte) error {
	_, err := selfContained(graph, "model", 0, func([]byte) ([]byte, error) {
		return nil, errors.New("its values are in another file, and a stored model may name none")
	})
	return err
}

// readGraph reads an ONNX file, with the weights that it keeps in its folder.
func readGraph(path string) ([]byte, error) {
	room := int64(model.MaxFileSize - 1<<20)
	graph, err := readPart(path, 0, -1, &room)
	if err != nil {
		return nil, err
	}
	whole, err := selfContained(graph, "model", 0, func(tensor []byte) ([]byte, error) {
		keys := map[string]string{}
		for _, pair := range all(tensor, tensorExternal) {
			keys[string(one(pair.content, 1).content)] = string(one(pair.content, 2).content)
		}
		offset, offsetErr := strconv.ParseInt(cmp.Or(keys["offset"], "0"), 10, 64)
		length, lengthErr := strconv.ParseInt(cmp.Or(keys["length"], "-1"), 10, 64)
		if !filepath.IsLocal(keys["location"]) {
			return nil, fmt.Errorf("its values are in %.80q, which is outside the model's folder", keys["location"])
		}
		if offsetErr != nil || lengthErr != nil {
			return nil, errMalformed
		}
		return readPart(filepath.Join(filepath.Dir(path), keys["location"]), offset, length, &room)
	})
	if whole == nil {
		return graph, err
	}
	return whole, nil
}

// readPart reads length bytes of a file, or the rest if that is negative, and
// takes their number from room.
func readPart(path string, offset, length int64, room *int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if length < 0 {
		length = info.Size() - offset
	}
	if offset < 0 || length < 0 || length > info.Size()-offset {
		return nil, fmt.Errorf("%s is shorter than the model says", path)
	}
	*room -= length
	if *room < 0 {
		return nil, advice.Errorf("the model is larger than the limit of %d GiB: serve it from a program, with %s", model.MaxFileSize>>30, advice.Field("Served"))
	}
	part := make([]byte, length)
	_, err = io.ReadFull(io.NewSectionReader(file, offset, length), part)
	return part, err
}
