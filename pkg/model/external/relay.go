package external

import (
	"bytes"
	"context"
	"fmt"

	"github.com/ebb-sampler/ebb/pkg/model"
)

// An Exchange takes the frame of a call to whoever evaluates a model, and returns
// the frame of the reply. It must be safe for concurrent use.
type Exchange func(ctx context.Context, call []byte) (reply []byte, err error)

// Relay returns a model that speaks the protocol from a process which is running
// already, such as a notebook's. Greeting is that process's first frame.
func Relay(greeting []byte, exchange Exchange) (model.Served, error) {
	id, err := readGreeting(bytes.NewReader(greeting))
	if err != nil {
		return nil, err
	}
	return id.served(func(ctx context.Context, dst []byte, request request) error {
		reply, err := exchange(ctx, request.frame)
		if err != nil {
			return err
		}
		prediction, err := readReply(bytes.NewReader(reply), request)
		if err != nil {
			return fmt.Errorf("model %s: %w", id.name, err)
		}
		copy(dst, prediction)
		return nil
	})
}
