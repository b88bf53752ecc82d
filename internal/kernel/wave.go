package kernel

import "math"

// Wave stores height·sin(frequency·x) in sin, and the cosine likewise in cos. For angles
// under 100 they are within 2e-5 of the height, and for smaller ones nearer. Beyond a million
// turns they stay as they are there.
func Wave(sin, cos, x []float32, frequency, height float64) {
	require(len(sin) == len(x) && len(cos) == len(x))
	wave(sin, cos, x, float32(frequency/(2*math.Pi)), float32(height))
}

// waveGo takes the frequency in turns. It doubles an angle within ±½π.
func waveGo(sin, cos, x []float32, frequency, height float32) {
	for i, v := range x {
		turns := min(max(float32(v*frequency), -turnLimit), turnLimit)
		t := turns - (turns + wholeRounder - wholeRounder)
		t += t
		s, c := float32(t*horner(t*t, sinSeries[:])), horner(t*t, cosSeries[:])
		sin[i], cos[i] = (s+s)*c*height, (c-s)*(c+s)*height
	}
}
