package kernel

import "golang.org/x/sys/cpu"

// supported lists the paths that this processor runs, fastest first.
func supported() []path {
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA:
		return []path{plain}
	case !x.HasAVX512F || !x.HasAVX512DQ || !x.HasAVX512VL || !x.HasAVX512BW:
		return []path{avx2, plain}
	case !x.HasAVX512VNNI:
		return []path{avx512, avx2, plain}
	}
	return []path{avx512vnni, avx512, avx2, plain}
}
