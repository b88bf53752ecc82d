package marginal

// clusters cuts sorted ties where there is a wide gap between them, so that the line through their
// averages puts no cell there. Each cluster has the subjects for a few averages.
func clusters(ties []tie, subjects Subjects) (all [][]tie) {
	const beside, wider, most = 8, 2, 64 // a gap is so much wider than so many values on either side of it
	first := 0
	whole := 0.0
	if n := len(ties); n > 0 {
		whole = ties[n-1-n/20].value/2 - ties[n/20].value/2
	}
	for k := beside; k+beside <= len(ties) && len(all) < most; k++ {
		gap := ties[k].value/2 - ties[k-1].value/2
		left, right := ties[k-1].value/2-ties[k-beside].value/2, ties[k+beside-1].value/2-ties[k].value/2
		isWide := gap > wider*min(left, right) && gap > max(left, right)/wider && gap > whole/200
		if isWide && fillsRuns(ties[first:k], subjects) && fillsRuns(ties[k:], subjects) {
			all, first = append(all, ties[first:k]), k
		}
	}
	return append(all, ties[first:])
}

// fillsRuns reports whether ties have the subjects for three runs.
func fillsRuns(ties []tie, subjects Subjects) bool {
	subjects.Reset()
	runs := 0
	for k := 0; k < len(ties) && runs < 3; k++ {
		enough := ties[k].countIn(subjects)
		if enough {
			runs++
			subjects.Reset()
		}
	}
	return runs == 3
}
