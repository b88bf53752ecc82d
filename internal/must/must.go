// Package must lets a test use a result whose error it does not expect.
package must

// Get returns the value, and panics if there is an error.
func Get[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
