package broker

import "testing"

func TestASubjectNamesItsBatchInItsOwnLaneOnly(t *testing.T) {
	const id = "abcdefgh2345"
	for _, batch := range []uint64{0, 7, 1 << 53} {
		subject := Noised.Subject(id, batch)
		if job, parsed, ok := Noised.parse(subject); !ok || job != id || parsed != batch {
			t.Errorf("%s parses as batch %d of %s", subject, parsed, job)
		}
		if _, _, ok := Noised.OfNumerics(1).parse(subject); ok {
			t.Errorf("%s is in the lane of numerics 1", subject)
		}
	}
}
