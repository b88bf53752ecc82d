package onnx

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
)

// On x86, ONNX Runtime's convolution takes several columns at a time, except those
// whose kernel overlaps the padding at the left or right. With a wide kernel these
// take as long as all the others. Zeros that are really there give the same sums.

const (
	// widePadding is the least padding at a side that repays copying the input.
	widePadding = 3
	// paddingMark ends the names of the values that are added to a graph.
	paddingMark = "/ebb-padding"
	// padTakesInputs is the version of the standard operators from which Pad has its present form.
	padTakesInputs = 11
)

const (
	modelOperators                                 = 8
	operatorsDomain, operatorsVersion              = 1, 2
	graphNode                                      = 1
	nodeInput, nodeOutput                          = 1, 2
	nodeAttribute, nodeDomain                      = 5, 7
	attributeName, attributeNumber, attributeText  = 1, 3, 4
	attributeTensor, attributeNumbers, attributeIs = 5, 8, 20
	tensorDims, tensorElement                      = 1, 2
	isTensor, isNumbers                            = 4, 7 // values of attributeIs
)

// padApart returns a model whose wide convolutions get their side padding from a
// Pad node, or nil if it has none. The model must be well formed.
func padApart(model []byte) []byte {
	graphs := all(model, modelGraph)
	recent := slices.ContainsFunc(all(model, modelOperators), func(set field) bool {
		return len(one(set.content, operatorsDomain).content) == 0 && one(set.content, operatorsVersion).value >= padTakesInputs
	})
	wide := slices.ContainsFunc(all(model, modelGraph, graphNode), func(node field) bool { return widePads(node.content) != nil })
	if len(graphs) != 1 || !recent || !wide || bytes.Contains(model, []byte(paddingMark)) {
		return nil
	}
	added := 0
	graph := replace(graphs[0].content, graphNode, func(node field) []byte {
		pads := widePads(node.content)
		if pads == nil {
			return node.whole
		}
		added++
		return padThenConvolve(node.content, pads, fmt.Sprint(added, paddingMark))
	})
	return replace(model, modelGraph, func(field) []byte { return appendField(nil, modelGraph, graph) })
}

// widePads returns the top, left, bottom and right padding of a plain convolution
// of images, if that is wide at both sides. For any other node it returns nil.
func widePads(node []byte) (pads []uint64) {
	if string(one(node, nodeOperator).content) != "Conv" || len(one(node, nodeDomain).content) > 0 || all(node, nodeInput) == nil {
		return nil
	}
	for _, attribute := range all(node, nodeAttribute) {
		switch a := attribute.content; string(one(a, attributeName).content) {
		case "group":
			if one(a, attributeNumber).value != 1 {
				return nil
			}
		case "auto_pad":
			if string(one(a, attributeText).content) != "NOTSET" {
				return nil
			}
		case "pads":
			for _, number := range all(a, attributeNumbers) {
				pads = append(pads, number.value)
			}
		}
	}
	if len(pads) != 4 || min(int64(pads[1]), int64(pads[3])) < widePadding {
		return nil
	}
	return pads
}

// padThenConvolve returns the three nodes that stand for a convolution, as fields of a graph.
func padThenConvolve(node []byte, pads []uint64, padded string) []byte {
	amounts := "amounts " + padded
	tensor := slices.Concat(numberField(tensorDims, 8), numberField(tensorElement, uint64(int64s)))
	var values []byte
	for _, amount := range []uint64{0, 0, 0, pads[1], 0, 0, 0, pads[3]} {
		values = binary.LittleEndian.AppendUint64(values, amount)
	}
	value := slices.Concat(textField(attributeName, "value"), numberField(attributeIs, isTensor),
		appendField(nil, attributeTensor, appendField(tensor, tensorValues, values)))
	constant := slices.Concat(textField(nodeOutput, amounts), textField(nodeOperator, "Constant"), appendField(nil, nodeAttribute, value))

	pad := slices.Concat(all(node, nodeInput)[0].whole, textField(nodeInput, amounts), textField(nodeOutput, padded), textField(nodeOperator, "Pad"))

	inputs := 0
	node = replace(node, nodeInput, func(input field) []byte {
		inputs++
		if inputs == 1 {
			return textField(nodeInput, padded)
		}
		return input.whole
	})
	node = replace(node, nodeAttribute, func(attribute field) []byte {
		if string(one(attribute.content, attributeName).content) != "pads" {
			return attribute.whole
		}
		rest := slices.Concat(textField(attributeName, "pads"), numberField(attributeIs, isNumbers))
		for _, amount := range []uint64{pads[0], 0, pads[2], 0} {
			rest = append(rest, numberField(attributeNumbers, amount)...)
		}
		return appendField(nil, nodeAttribute, rest)
	})
	return appendField(appendField(appendField(nil, graphNode, constant), graphNode, pad), graphNode, node)
}
