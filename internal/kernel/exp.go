package kernel

import "math"

// splitExp returns r, q and power such that eˣ = power·(1 + r·q).
func splitExp(x float32) (r, q, power float32) {
	t := fma(x, log2E, rounder)
	r = fma(t-rounder, -ln2, x)
	return r, horner(r, expSeries[:]), math.Float32frombits(math.Float32bits(t) << 23)
}

// expAbove returns eˣ, or 0 where x is below floor.
func expAbove(x, floor float32) float32 {
	if x < floor {
		return 0
	}
	r, q, power := splitExp(x)
	return float32(fma(r, q, 1) * power)
}

// Exp stores eˣ in dst, which may be x. Its relative error is under 5e-7. It is
// 0 below −87, and infinite above 88.37.
func Exp(dst, x []float32) {
	require(len(dst) == len(x))
	exp(dst, x)
}

func expGo(dst, x []float32) {
	for i, v := range x {
		dst[i] = expAbove(min(v, expCeiling), expFloor)
	}
}

// minusTwoLog splits x into 2ᵉ(1 + f), and returns −2·log x.
func minusTwoLog(x float32) float32 {
	u := math.Float32bits(x) - sqrtHalfBits
	e, f := float32(int32(u)>>23), math.Float32frombits(u&(1<<23-1)+sqrtHalfBits)-1
	return fma(e, -2*ln2, f*horner(f, logSeries[:]))
}

// Log stores log x in dst, which may be x, with a relative error under 5e-7. The
// result means nothing where x is not positive or is denormal, and is NaN at +Inf.
func Log(dst, x []float32) {
	require(len(dst) == len(x))
	log(dst, x)
}

func logGo(dst, x []float32) {
	for i, v := range x {
		dst[i] = fma(minusTwoLog(v), -0.5, v-v) // v − v carries a NaN through
	}
}

// InverseRoot stores 1/√x in dst, which may be x.
func InverseRoot(dst, x []float32) {
	require(len(dst) == len(x))
	inverseRoot(dst, x)
}

func inverseRootGo(dst, x []float32) {
	for i, v := range x {
		dst[i] = 1 / sqrt(v)
	}
}

// siluParts returns the numerator and denominator of SiLU.
func siluParts(v float32) (x, d float32) {
	x = max(v, -siluLimit)
	r, q, power := splitExp(-min(x, siluLimit))
	return x, fma(fma(r, q, 1), power, 1)
}

// siluGo stores x/(1 + e⁻ˣ) in dst, which may be x. Below −30 it stays at its value there, −3e-12.
func siluGo(dst, x []float32) {
	for i, v := range x {
		v, d := siluParts(v)
		dst[i] = v / d
	}
}

func siluSlopeGo(dst, slope, x []float32) {
	for i, v := range x {
		v, d := siluParts(v)
		dst[i] = v / d
		slope[i] = (v - dst[i] + 1) / d
	}
}

// Tanh stores tanh x in dst, which may be x. It is within 2e-7, and never beyond ±1.
func Tanh(dst, x []float32) {
	require(len(dst) == len(x))
	tanh(dst, x)
}

func tanhGo(dst, x []float32) {
	for i, v := range x {
		r, q, power := splitExp(min(max(v+v, -tanhLimit), tanhLimit))
		e := fma(r*q, power, power-1)
		dst[i] = e / (e + 2)
	}
}

// Softmax replaces each row of m by its softmax. A logit more than 40 below the
// largest gets exactly 0. A row with NaN or +Inf, or with only −Inf, becomes NaN.
func Softmax(m Matrix) {
	const rows = 64
	t := transposes.Get().(*Matrix)
	defer transposes.Put(t)
	for i := 0; i < m.Rows; i += rows {
		part := m.Slice(i, min(i+rows, m.Rows))
		t.Resize(part.Cols, part.Rows)
		Transpose(*t, part)
		SoftmaxColumns(*t)
		Transpose(part, *t)
	}
}

// SoftmaxColumns is [Softmax] down each column, and faster.
func SoftmaxColumns(m Matrix) {
	require(m.is(m.Rows, m.Cols))
	if m.Rows > 0 && m.Cols > 0 {
		softmaxColumns(m.Row(0), m.Data, m.Rows, m.Stride)
	}
}

// softmaxColumnsGo takes the matrix's first row, for its length, and all its data.
func softmaxColumnsGo(first, data []float32, rows, stride int) {
	for j, top := range first {
		column := data[j:]
		for i := range rows {
			top = max(top, column[i*stride])
		}
		var sum float32
		for i := range rows {
			column[i*stride] = expAbove(column[i*stride]-top, softmaxFloor)
			sum += column[i*stride]
		}
		for i := range rows {
			column[i*stride] *= 1 / sum
		}
	}
}
