package daemon

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/ebb-sampler/ebb/internal/app/command"
	"github.com/ebb-sampler/ebb/pkg/messages"
	"github.com/ebb-sampler/ebb/pkg/stages"
)

// endpoints serves liveness, readiness and metrics. A stage that stops ends its
// process, so a process that answers is alive.
func endpoints(all []stages.Stage) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	for _, stage := range all {
		register(registry, stage)
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "alive") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		for _, stage := range all {
			if !stage.Ready() {
				status := stage.Status()
				http.Error(w, strings.TrimSuffix(fmt.Sprintf("the %s is not ready: %s", status.Stage, status.Trouble), ": "), http.StatusServiceUnavailable)
				return
			}
		}
		fmt.Fprintln(w, "ready")
	})
	return mux
}

func register(registry *prometheus.Registry, stage stages.Stage) {
	type worker = messages.Worker
	labels := prometheus.Labels{"stage": string(stage.Status().Stage)}
	gauge := func(name, help string, value func(worker) float64) {
		registry.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help, ConstLabels: labels},
			func() float64 { return value(stage.Status()) }))
	}
	counter := func(name, help string, value func(worker) float64) {
		registry.MustRegister(prometheus.NewCounterFunc(prometheus.CounterOpts{Name: name, Help: help, ConstLabels: labels},
			func() float64 { return value(stage.Status()) }))
	}
	gauge("ebb_slots", "Computations that the worker can run at once.", func(w worker) float64 { return float64(w.Slots) })
	gauge("ebb_backlog", "Jobs, batches or score requests not yet begun.", func(w worker) float64 { return float64(w.Load.Backlog) })
	gauge("ebb_busy_ratio", "Share of its slots' time spent computing, over the last second.", func(w worker) float64 { return w.Load.BusyShare })
	counter("ebb_compute_seconds_total", "Time spent computing, summed over slots.", func(w worker) float64 { return w.Load.BusySeconds })
	counter("ebb_wait_seconds_total", "Time that work in hand waited for a slot, a scorer or the store.", func(w worker) float64 { return w.Load.WaitSeconds })
	counter("ebb_batches_total", "Batches handled.", func(w worker) float64 { return float64(w.Load.Batches) })
	counter("ebb_rows_total", "Rows in those batches.", func(w worker) float64 { return float64(w.Load.Rows) })
	counter("ebb_retries_total", "Batches and score requests that had to be repeated.", func(w worker) float64 { return float64(w.Load.Retries) })
	counter("ebb_duplicates_total", "Results dropped because they were stored already.", func(w worker) float64 { return float64(w.Load.Duplicates) })
}

// probe returns an error unless the process that listens on address is ready.
// An image with no shell has no other way to ask.
func probe(ctx context.Context, address string) error {
	host, port, err := net.SplitHostPort(address)
	if err != nil || strings.TrimLeft(port, "0") == "" {
		return command.Usage("--probe needs the stage's HOST:PORT in --http or EBB_HTTP, and %q names no fixed port", address)
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+net.JoinHostPort(host, port)+"/readyz", nil)
	if err != nil {
		return err
	}
	response, err := (&http.Client{Timeout: 3 * time.Second}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		reason, _ := io.ReadAll(io.LimitReader(response.Body, 4096))
		return fmt.Errorf("%s: %s", response.Status, reason)
	}
	return nil
}
