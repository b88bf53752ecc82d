//go:build !cgo

package onnx

import "errors"

var errNoCgo = errors.New("this build has no cgo, so it cannot load ONNX Runtime: " +
	"build Ebb with a C compiler and CGO_ENABLED=1, or send the job to scorers that have it")

func available() error { return errNoCgo }

func checkCUDA(string) error { return errNoCgo }

func newRunner([]byte, signature, *string, int) (runner, error) { return nil, errNoCgo }
