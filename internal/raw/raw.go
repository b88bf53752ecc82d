//go:build 386 || amd64 || arm || arm64 || loong64 || mips64le || mipsle || ppc64le || riscv64 || wasm

// Package raw moves numbers to and from little-endian bytes at the speed of a
// copy. It builds on little-endian processors only.
package raw

import "unsafe"

// A Number has a fixed size in every file and message.
type Number interface {
	~int8 | ~uint8 | ~int16 | ~uint16 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~float32 | ~float64
}

// Bytes returns the memory of s, without copying it.
func Bytes[T Number](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*Size[T]())
}

// Numbers returns the whole numbers in b. They share b's memory where it is
// aligned for T, and are a copy otherwise.
func Numbers[T Number](b []byte) []T {
	n, p := len(b)/Size[T](), unsafe.Pointer(unsafe.SliceData(b))
	if n > 0 && uintptr(p)%uintptr(Size[T]()) == 0 {
		return unsafe.Slice((*T)(p), n)
	}
	s := make([]T, n)
	copy(Bytes(s), b)
	return s
}

// Size returns the number of bytes in a T.
func Size[T Number]() int {
	var zero T
	return int(unsafe.Sizeof(zero))
}
