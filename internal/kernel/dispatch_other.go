package kernel

func supported() []path { return []path{plain} }
func tileWidth() int    { return 64 }

func multiply(b *block)                            { multiplyGo(b) }
func exp(dst, x []float32)                         { expGo(dst, x) }
func silu(dst, x []float32)                        { siluGo(dst, x) }
func siluSlope(dst, slope, x []float32)            { siluSlopeGo(dst, slope, x) }
func tanh(dst, x []float32)                        { tanhGo(dst, x) }
func add(dst, x, y []float32)                      { addGo(dst, x, y) }
func mul(dst, x, y []float32)                      { mulGo(dst, x, y) }
func combine(dst []float32, t []Term)              { combineGo(dst, t) }
func allFinite(x []float32) bool                   { return allFiniteGo(x) }
func philox(d []uint32, s *philoxState)            { philoxGo(d, s) }
func uniform(d []float32, w []uint32)              { uniformGo(d, w) }
func boxMuller(d []float32, w []uint32)            { boxMullerGo(d, w) }
func softmaxColumns(f, d []float32, r, s int)      { softmaxColumnsGo(f, d, r, s) }
func adam(w, a, m, v, g []float32, f *adamFactors) { adamGo(w, a, m, v, g, f) }
