package stages

import (
	"encoding/json"

	"github.com/nats-io/nats.go"

	"github.com/ebb-sampler/ebb/pkg/messages"
)

// describeServed tells a client about one of the models that the scorer was started with.
func (s *Scorer) describeServed(request *nats.Msg) {
	for _, m := range s.models.Served {
		if serviceOf(m) != string(request.Data) {
			continue
		}
		codec, err := json.Marshal(m.Codec())
		if err == nil {
			err = request.Respond(messages.Encode(&messages.Description{Info: m.Info()}, codec))
		}
		if err != nil {
			_ = request.Respond(messages.Encode(&messages.Description{Cause: messages.Clip(err.Error())})) // the client asks again
		}
		return
	}
}
