package kernel

// LogisticMass stores in mass what logistic laws give to intervals, which start at from and are
// so wide. It replaces each mean and each logarithm of a scale by the derivative, by that, of the
// logarithm of the mass. With a and b the interval's ends, in scales from the mean, the mass is
//
//	σ(b) − σ(a) = σ(b)·σ(−a)·(1 − e^(a−b))
//
// which has no cancellation however narrow the interval is. A mass under 1e-20 is 0. The logarithm
// of a scale is held from [LeastLogScale] to [MostLogScale], and beyond them no derivative points further out.
func LogisticMass(mass, means, logScales, from, width []float32) {
	require(len(means) == len(mass) && len(logScales) == len(mass) && len(from) == len(mass) && len(width) == len(mass))
	logisticMass(mass, means, logScales, from, width)
}

func logisticMassGo(mass, means, logScales, from, width []float32) {
	sigmoidOfMinus := func(x float32) float32 {
		r, q, power := splitExp(x)
		return 1 / fma(fma(r, q, 1), power, 1)
	}
	for i, s := range logScales {
		r, q, power := splitExp(-min(max(s, LeastLogScale), MostLogScale))
		inverse := float32(fma(r, q, 1) * power)
		a, w := float32((from[i]-means[i])*inverse), float32(width[i]*inverse)
		a, b, w := min(max(a, -logisticLimit), logisticLimit), min(max(a+w, -logisticLimit), logisticLimit), min(max(w, leastWidth), logisticLimit)
		aboveA, belowB := sigmoidOfMinus(a), sigmoidOfMinus(-b)
		r, q, power = splitExp(-w)
		inside := 0 - fma(r*q, power, power-1)
		mass[i] = zeroBelow(zeroBelow(aboveA*belowB, leastTails)*inside, leastMass)
		means[i] = inverse * (belowB - aboveA)
		byScale := float32(a*(1-aboveA)) - float32(b*(1-belowB)) - float32(w*(1-inside))/inside
		if s < LeastLogScale && byScale < 0 || s > MostLogScale && byScale > 0 {
			byScale = 0
		}
		logScales[i] = byScale + 0 // adding 0 turns −0 into 0
	}
}

func zeroBelow(x, least float32) float32 {
	if x < least {
		return 0
	}
	return x
}
