package mlp

// nextRuns fills the minibatch with runs of rows. Each pass cuts them at other places.
func (t *trainer) nextRuns() {
	for rest := t.minibatch; len(rest) > 0; {
		if t.next == 0 {
			t.shuffleRuns()
		}
		n := copy(rest, t.shuffled[t.next:])
		rest, t.next = rest[n:], (t.next+n)%len(t.shuffled)
	}
}

func (t *trainer) shuffleRuns() {
	rows, short := len(t.Training), t.Random.IntN(t.Run) // the first run lacks so many rows
	t.shuffled = t.shuffled[:0]
	for _, run := range t.Random.Perm((rows + short + t.Run - 1) / t.Run) {
		first := run*t.Run - short
		t.shuffled = append(t.shuffled, t.Training[max(first, 0):min(first+t.Run, rows)]...)
	}
}
