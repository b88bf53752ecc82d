package input

import (
	"fmt"

	"github.com/ebb-sampler/ebb/internal/wording"
)

// Guard turns a failure of a library, which may panic on a bad file, into one line.
// What names the file, as in "Parquet file".
func Guard(what string, step func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if err != nil {
			err = fmt.Errorf("the %s is truncated or damaged (%q)", what, wording.Clip(err.Error()))
		}
	}()
	return step()
}
