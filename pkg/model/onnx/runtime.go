//go:build cgo

package onnx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/ebb-sampler/ebb/internal/raw"
)

// available loads the runtime's library, once.
var available = sync.OnceValue(func() error {
	system := map[string]string{"darwin": "libonnxruntime.dylib", "windows": "onnxruntime.dll"}[runtime.GOOS]
	ort.SetSharedLibraryPath(cmp.Or(os.Getenv("EBB_ONNXRUNTIME"), system, "libonnxruntime.so"))
	// Every error that it would log is also returned.
	if err := ort.InitializeEnvironment(ort.WithLogLevelFatal()); err != nil {
		return fmt.Errorf("ONNX Runtime 1.24 or later is needed: install conda-forge's onnxruntime-cpp, or a release from onnxruntime.ai, "+
			"and set EBB_ONNXRUNTIME to the path of its library (%w)", cmp.Or(errors.Unwrap(err), err))
	}
	return ort.DisableTelemetry()
})

// newOptions returns the options of a session on a CUDA device, or on the
// processor if that is nil. The caller destroys them.
func newOptions(device *string, threads int) (*ort.SessionOptions, error) {
	if err := available(); err != nil {
		return nil, err
	}
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	err = cmp.Or(
		// The bytes were checked as ONNX, so they must not be read as the runtime's own format.
		options.AddSessionConfigEntry("session.load_model_format", "ONNX"),
		// Slots share the pool, and a thread that spins takes a core from another slot.
		options.AddSessionConfigEntry("session.intra_op.allow_spinning", "0"),
		options.SetIntraOpNumThreads(threads))
	if err == nil && device != nil {
		err = addCUDA(options, *device)
	}
	if err != nil {
		return nil, errors.Join(err, options.Destroy())
	}
	return options, nil
}

func addCUDA(options *ort.SessionOptions, device string) error {
	cuda, err := ort.NewCUDAProviderOptions()
	if err == nil {
		defer func() { _ = cuda.Destroy() }()
		// TF32 is on by default, and would round products to 10 bits.
		err = cuda.Update(map[string]string{"device_id": device, "use_tf32": "0"})
	}
	if err == nil {
		err = options.AppendExecutionProviderCUDA(cuda)
	}
	if err != nil {
		return fmt.Errorf("it needs a CUDA build of ONNX Runtime, with its drivers (%w)", err)
	}
	return nil
}

func checkCUDA(device string) error {
	options, err := newOptions(&device, 1)
	if err != nil {
		return err
	}
	return options.Destroy()
}

type ortRunner struct{ session *ort.DynamicAdvancedSession }

func newRunner(graph []byte, s signature, device *string, threads int) (runner, error) {
	options, err := newOptions(device, threads)
	if err != nil {
		return nil, err
	}
	defer func() { _ = options.Destroy() }()
	if device == nil && runtime.GOARCH == "amd64" {
		if padded := padApart(graph); padded != nil {
			graph = padded
			// That optimiser would undo it.
			if err := options.AddSessionConfigEntry("optimization.disable_specified_optimizers", "Pad_Fusion"); err != nil {
				return nil, err
			}
		}
	}
	session, err := ort.NewDynamicAdvancedSessionWithONNXData(graph, s.inputs(), []string{s.output.name}, options)
	if err != nil {
		return nil, fmt.Errorf("ONNX Runtime refuses the graph: %w", err)
	}
	return ortRunner{session}, nil
}

func (r ortRunner) Close() error { return r.session.Destroy() }

func (r ortRunner) run(ctx context.Context, output tensor, inputs []tensor) error {
	var values []ort.Value
	defer func() {
		for _, value := range values {
			_ = value.Destroy()
		}
	}()
	for _, t := range append(inputs, output) {
		value, err := t.value()
		if err != nil {
			return err
		}
		values = append(values, value)
	}

	options, err := ort.NewRunOptions()
	if err != nil {
		return err
	}
	terminated := make(chan error, 1)
	stop := context.AfterFunc(ctx, func() { terminated <- options.Terminate() })
	err = r.session.RunWithOptions(values[:len(inputs)], values[len(inputs):], options)
	interrupted := !stop()
	if interrupted {
		err = <-terminated // the options must outlive that call
	}
	return cmp.Or(ctx.Err(), err, options.Destroy())
}

// value wraps the tensor's memory. The caller destroys it.
func (t tensor) value() (ort.Value, error) {
	switch t.element {
	case int32s:
		return value[int32](t)
	case int64s:
		return value[int64](t)
	case float64s:
		return value[float64](t)
	}
	return value[float32](t)
}

func value[T int32 | int64 | float32 | float64](t tensor) (ort.Value, error) {
	numbers := raw.Numbers[T](t.data)
	if len(t.shape) == 0 {
		return ort.NewScalar(numbers[0])
	}
	return ort.NewTensor(t.shape, numbers)
}
