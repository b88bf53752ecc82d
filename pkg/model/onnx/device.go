package onnx

import (
	"fmt"
	"regexp"
	"sync/atomic"
)

// gpu is the number of the CUDA device in use, or nil for the processor.
var gpu atomic.Pointer[string]

var cudaDevice = regexp.MustCompile(`^cuda(?::(\d{1,3}))?$`)

// CheckDevice refuses a name that is no device's, and loads no runtime.
func CheckDevice(device string) error {
	if device != "cpu" && !cudaDevice.MatchString(device) {
		return fmt.Errorf("unknown device %.40q: use cpu, cuda or cuda:N", device)
	}
	return nil
}

// UseDevice chooses where this process runs the models that it opens from now
// on: "cpu", which is the default, "cuda" or "cuda:N". It fails if the runtime
// cannot use the device.
func UseDevice(device string) error {
	if device == "cpu" {
		gpu.Store(nil)
		return nil
	}
	if err := CheckDevice(device); err != nil {
		return err
	}
	number := cudaDevice.FindStringSubmatch(device)[1]
	if number == "" {
		number = "0"
	}
	if err := checkCUDA(number); err != nil {
		return fmt.Errorf("cannot use the device %s: %w", device, err)
	}
	gpu.Store(&number)
	return nil
}
