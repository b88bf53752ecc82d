// Speed times the whole command `ebb sample` beside its peers, and prints a table.
//
//	go run ./bench/speed [-peers jax,torch] [-seconds 3] [WORKLOAD ...]
//	go run ./bench/speed -cliffs
//
// Run it from the repository root on an idle machine, or under `taskset -c 0`: on one
// core it counts processor time, which other work hardly changes. The workloads and the peers
// are those of bench/peers/speed.py. Ebb's networks are trained first.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/pkg/model"
)

var (
	peers   = flag.String("peers", "jax,torch-bfloat16", "the peers to run; there are also torch, torch-compile and onnxruntime")
	awkward = flag.Bool("cliffs", false, "time awkward shapes and values beside ordinary ones instead")
	seconds = flag.Float64("seconds", 3, "the least length of a timed run of Ebb")
	repeat  = flag.Int("repeat", 2, "timed runs of each program, of which the best counts")
	ebb     = flag.String("ebb", "", "the program to time; built from ./cmd/ebb if empty")
	python  = flag.String("python", cmp.Or(os.Getenv("EBB_PYTHON"), "bench/peers/python"), "a Python that has the peers")
)

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	if err := kernel.Check(); err != nil {
		return err
	}
	if *awkward {
		return printCliffs(ctx)
	}
	dir, err := os.MkdirTemp("", "ebb-speed")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if *ebb == "" {
		*ebb = filepath.Join(dir, "ebb")
		if _, err := output(ctx, "go", "build", "-o", *ebb, "./cmd/ebb"); err != nil {
			return err
		}
	}
	peaks := map[string]float64{"float32": measurePeak(kernel.Spin), "int16": measurePeak(kernel.SpinInt16)}
	workloads, err := runPeers(ctx, flag.Args())
	if err != nil {
		return err
	}
	fmt.Printf("Samples a second on %d cores, with %s kernels. The peaks are %.0f GFLOP/s in float32 and %.0f GOP/s in int16.\n\n",
		runtime.GOMAXPROCS(0), kernel.Path(), 2*peaks["float32"]/1e9, 2*peaks["int16"]/1e9)
	fmt.Printf("| workload | precision | Ebb | share of peak | %s |\n", strings.ReplaceAll(*peers, ",", " | "))
	fmt.Printf("| --- | --- |%s\n", strings.Repeat(" ---: |", 3+strings.Count(*peers, ",")))
	for _, w := range workloads {
		if err := w.printRows(ctx, dir, peaks); err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
	}
	return nil
}

// printRows times float32 if that is not the default, and then the default.
func (w workload) printRows(ctx context.Context, dir string, peaks map[string]float64) error {
	m, err := w.trained(ctx)
	if err != nil {
		return err
	}
	row := func(precision, remark string, flags ...string) error {
		rate, err := w.timeEbb(ctx, m, dir, flags...)
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %s%s | %.0f | %.0f%% |", w.name, precision, remark, rate, 100*rate*float64(w.steps)*w.multiplyAdds()/peaks[precision])
		for peer := range strings.SplitSeq(*peers, ",") {
			if theirs, ok := w.peerRates[peer]; ok {
				fmt.Printf(" %.0f (%.2f×)", theirs, rate/theirs)
			}
			fmt.Print(" |")
		}
		fmt.Println()
		return nil
	}
	precision := cmp.Or(model.Options{}.ForSampling(m).Precision, "float32")
	if precision != "float32" {
		if err := row("float32", "", "--precision", "float32"); err != nil {
			return err
		}
	}
	return row(precision, ", the default")
}

// output runs a program to its end, and returns what it printed.
func output(ctx context.Context, program string, arguments ...string) ([]byte, error) {
	var complaint strings.Builder
	command := exec.CommandContext(ctx, program, arguments...)
	command.Stderr = &complaint
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	text, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", program, err, complaint.String())
	}
	return text, nil
}

// measurePeak returns the most multiply-adds a second that all the cores do together.
func measurePeak(spin func(n int) int) (peak float64) {
	const each = 1 << 30
	for range 20 {
		var group sync.WaitGroup
		start, cores := time.Now(), runtime.GOMAXPROCS(0)
		for range cores {
			group.Go(func() { spin(each) })
		}
		group.Wait()
		peak = max(peak, each*float64(cores)/time.Since(start).Seconds())
	}
	return peak
}
