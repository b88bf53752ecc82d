// Package kernel does Ebb's float32 arithmetic: matrix products, activations,
// random numbers and updates.
//
// Each kernel has a plain Go twin, which defines it, and vector versions that
// the program in gen writes. All return the same bits, because they sum in one
// order whatever the lane width, fuse the same multiply-adds, and use no
// estimate instructions. Denormals follow IEEE 754 on every path; kernels whose
// results decay cut them off well above that slow range. A NaN gives a NaN,
// though not the same one everywhere.
//
// Destinations come first. Nothing allocates once warm, and everything may run
// concurrently on separate destinations. Shapes that do not fit are the caller's
// bug and panic: check what comes from a file or the wire beforehand.
package kernel

//go:generate go run -C gen .

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// A path is one implementation of all the kernels.
type path string

const (
	avx512vnni path = "avx512vnni"
	avx512     path = "avx512"
	avx2       path = "avx2"
	neon       path = "neon"
	plain      path = "go"
)

var active, errChoice = choose(os.Getenv("EBB_KERNEL"), supported())

// choose returns the path with the given name, or else the first of paths.
func choose(name string, paths []path) (path, error) {
	if slices.Contains(paths, path(name)) {
		return path(name), nil
	}
	if name == "" {
		return paths[0], nil
	}
	var names []string
	for _, p := range paths {
		names = append(names, string(p))
	}
	return paths[0], fmt.Errorf("EBB_KERNEL is %q, but this processor runs only: %s", name, strings.Join(names, ", "))
}

// Path names the kernels in use: "avx512vnni", "avx512", "avx2", "neon" or "go". It
// is the fastest that the processor has, unless the variable EBB_KERNEL names another.
func Path() string { return string(active) }

// Check reports an EBB_KERNEL that is unknown or that this processor lacks.
func Check() error { return errChoice }

// require panics unless the caller's shapes fit.
func require(fits bool) {
	if !fits {
		panic("kernel: shapes do not fit")
	}
}
