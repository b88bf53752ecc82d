// Package test runs the built commands as separate processes, against real
// NATS servers on loopback. Those tests and benchmarks need the build tag "full".
// Those named TestPage open the dashboard and the reports in Chromium.
// It also holds the library to what the released manual says of it, and checks
// the links of the present one.
package test
