package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/mixture"
	"github.com/ebb-sampler/ebb/pkg/model/network"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A workload is a model's shape and a number of steps.
type workload struct {
	name                          string
	dim, components, width, depth int  // a mixture has no width or depth
	full                          bool // a mixture has covariances
	samples, steps                int
	peerRates                     map[string]float64
}

// runPeers times the peers, whose script also says what each workload is.
func runPeers(ctx context.Context, names []string) (workloads []workload, err error) {
	text, err := output(ctx, *python, append([]string{"bench/peers/speed.py", "--peers", *peers, "--repeat", strconv.Itoa(*repeat)}, names...)...)
	if err != nil {
		return nil, err
	}
	for line := range bytes.Lines(text) {
		var row struct {
			Workload, Spec, Peer string
			Rate                 float64 `json:"samples_per_s"`
		}
		if err := json.Unmarshal(line, &row); err != nil {
			return nil, err
		}
		i := slices.IndexFunc(workloads, func(w workload) bool { return w.name == row.Workload })
		if i < 0 {
			w := workload{name: row.Workload, peerRates: map[string]float64{}}
			if strings.HasPrefix(row.Spec, "mlp") {
				_, err = fmt.Sscanf(row.Spec, "mlp:%d:%d:%d:%d:%d", &w.dim, &w.width, &w.depth, &w.samples, &w.steps)
			} else {
				_, err = fmt.Sscanf(row.Spec, "mixture:%d:%d:%d:%d", &w.dim, &w.components, &w.samples, &w.steps)
			}
			if err != nil {
				return nil, err
			}
			i, workloads = len(workloads), append(workloads, w)
		}
		workloads[i].peerRates[row.Peer] = row.Rate
	}
	return workloads, nil
}

// multiplyAdds counts those of the matrix products that denoise a row, and nothing else.
// It leaves out those of a trained network's waves and rotation.
func (w workload) multiplyAdds() float64 {
	if w.full {
		return float64(2 * w.components * w.dim * w.dim)
	}
	return float64(2*w.dim*(w.components+w.width) + (w.depth-1)*w.width*w.width)
}

// trained returns the workload's mixture, or a network of its shape that is trained on a mixture.
func (w workload) trained(ctx context.Context) (model.Stored, error) {
	if w.width == 0 {
		return w.model()
	}
	const components, rows, updates = 8, 20000, 1000
	law, err := workload{dim: w.dim, components: components}.model()
	if err != nil {
		return nil, err
	}
	data := table.NewPoints(table.PointSchema(table.Float64, []int{w.dim}, nil), law.(*mixture.Model).Draw(rows, 1))
	return network.Train(ctx, data, network.Options{Width: w.width, Depth: w.depth, Updates: updates, Minibatch: 384})
}

// model has random parameters, drawn as the peers' are.
func (w workload) model() (model.Stored, error) {
	if w.width > 0 {
		return network.Untrained(w.dim, w.width, w.depth, 0)
	}
	r, means := rand.New(rand.NewPCG(0, 0)), make([]float64, w.components*w.dim)
	for i := range means {
		means[i] = r.NormFloat64()
	}
	p := mixture.Parameters{Means: slices.Collect(slices.Chunk(means, w.dim))}
	if !w.full {
		p.Variances = slices.Repeat([]float64{0.01}, w.components)
		return mixture.New(p)
	}
	for _, mean := range p.Means { // each is stretched along its mean
		var covariance []float64
		for i, a := range mean {
			for _, b := range mean {
				covariance = append(covariance, 0.01*(a*b))
			}
			covariance[i*w.dim+i] += 0.01
		}
		p.Covariances = append(p.Covariances, covariance)
	}
	return mixture.New(p)
}

// clock is the time of day, or on one core the processor time of the programs that have ended.
func clock() time.Duration {
	var usage syscall.Rusage
	if runtime.NumCPU() > 1 || syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage) != nil {
		return time.Duration(time.Now().UnixNano())
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// timeEbb returns the best rate of the runs that last long enough, from the
// start of the process to its end.
func (w workload) timeEbb(ctx context.Context, m model.Stored, dir string, flags ...string) (best float64, err error) {
	data, err := m.File().MarshalBinary()
	if err != nil {
		return 0, err
	}
	path, rows := filepath.Join(dir, "model.safetensors"), filepath.Join(dir, "rows.npy")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		return 0, err
	}
	for n, runs := w.samples, 0; runs < *repeat; {
		start := clock()
		_, err := output(ctx, *ebb, append([]string{"sample", path, "-n", strconv.Itoa(n), "--seed", "1",
			"--solver", "ddpm", "--steps", strconv.Itoa(w.steps), "-o", rows}, flags...)...)
		if err != nil {
			return 0, err
		}
		elapsed := (clock() - start).Seconds()
		if rate := float64(n) / elapsed; elapsed >= *seconds {
			best, runs = max(best, rate), runs+1
		} else {
			n = int(1.3 * rate * *seconds)
		}
		if err := os.Remove(rows); err != nil {
			return 0, err
		}
	}
	return best, nil
}
