package cli

import (
	"errors"
	"syscall"

	"golang.org/x/sys/windows"
)

// isClosedPipe knows both of Windows's errors: the pipe has ended, or is being closed.
func isClosedPipe(err error) bool {
	return errors.Is(err, windows.ERROR_BROKEN_PIPE) || errors.Is(err, windows.ERROR_NO_DATA) || errors.Is(err, syscall.EPIPE)
}
