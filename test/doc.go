// Package test runs the built commands as separate processes, against real
// NATS servers on loopback. Its tests and benchmarks need the build tag "full".
package test
