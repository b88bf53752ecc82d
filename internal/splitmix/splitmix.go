// Package splitmix scrambles numbers, the same way in every run.
package splitmix

// Mix is the finaliser of SplitMix64 (Steele, Lea and Flood 2014). It is one to one.
func Mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Next returns the generator's output after a state. Unlike Mix, it does not map 0 to 0.
func Next(state uint64) uint64 { return Mix(state + 0x9e3779b97f4a7c15) }
