package advice

// Mark returns err with its text unchanged, and such that [errors.Is] finds
// the sentinel in it.
func Mark(sentinel, err error) error { return &marked{err, sentinel} }

type marked struct {
	error
	sentinel error
}

func (m *marked) Is(target error) bool { return target == m.sentinel }
func (m *marked) Unwrap() error        { return m.error }
