package kernel

// The generator reads this file, so that assembly and Go share every number.
// It must import nothing.

const (
	log2E = 1.44269504088896340736
	ln2   = 0.69314718055994530942

	// Adding rounder to a small number leaves the nearest whole number, plus a
	// float32's exponent bias, in the low bits of the sum.
	rounder = 3<<22 + 127

	expFloor     = -87.0 // the result is still a normal number
	expCeiling   = 89.0  // the result is infinite
	softmaxFloor = -40.0 // a weight of 4e-18
	siluLimit    = 30.0
	tanhLimit    = 20.0 // of twice the argument

	turnLimit = 1 << 20 // of a wave

	maxTerms = 5  // of Combine
	pairRun  = 4  // pairs that are split or joined at once
	dotLanes = 16 // partial sums of an inner product

	// Adam's moments stop here, short of the denormals that they would decay to.
	momentFloor = 1e-30
)

// LeastLogScale and MostLogScale bound the logarithm of a scale in [LogisticMass].
const LeastLogScale, MostLogScale = -7.0, 4.0

// These keep slow denormals out of the products of a logistic mass.
const (
	logisticLimit = 60.0 // scales from the mean
	leastTails    = 1e-16
	leastWidth    = 1e-21
	leastMass     = 1e-20
)

// The int16 product. Rounding adds at most ½√maxInt16Depth = 64 to a 2-norm, which
// leaves that of a row or a column under 2¹⁵.
const (
	maxInt16Depth = 1 << 14
	rowNorm       = 32690.0

	squareFloor = 1e-30 // gives a row of zeros a scale

	wholeRounder = 3 << 22 // like rounder, with no bias
)

// Philox4x32-10, of Salmon, Moraes, Dror and Shaw (2011).
const (
	philoxRounds      = 10
	philoxMultiplier0 = 0xD2511F53
	philoxMultiplier1 = 0xCD9E8D57
	philoxIncrement0  = 0x9E3779B9
	philoxIncrement1  = 0xBB67AE85

	// A group is the four words of each of groupLanes counters, word by word.
	groupLanes = 16
	groupSize  = 4 * groupLanes

	sqrtHalfBits = 0x3F3504F3
)

// Minimax polynomials, lowest power first, each within 2e-7.
var (
	// (eʳ − 1)/r for |r| ≤ ½ln 2, weighted for the relative error of eʳ.
	expSeries = [...]float32{0.9999997, 0.49999145, 0.1666764, 0.04189839, 0.008290229}
	// −2·log(1 + f)/f for √½ ≤ 1 + f ≤ √2.
	logSeries = [...]float32{-1.9999999, 1.0000069, -0.66671216, 0.4994312, -0.39768472, 0.34424856, -0.32676286, 0.20757413}
	// sin(½πt)/t and cos(½πt) in t², for |t| ≤ 1.
	sinSeries = [...]float32{1.5707964, -0.6459638, 0.07968993, -0.0046741576, 0.00015167853}
	cosSeries = [...]float32{0.99999994, -1.2336982, 0.25365075, -0.020810628, 0.00085819064}
)
