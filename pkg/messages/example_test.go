package messages_test

import (
	"fmt"

	"github.com/ebb-sampler/ebb/pkg/messages"
)

func Example() {
	data := messages.Encode(messages.Sample{FirstRow: 500, Rows: 1}, make([]byte, 8))

	var header messages.Sample
	body, err := messages.Decode(data, &header)
	fmt.Println(header.FirstRow, len(body), err)
	// Output: 500 8 <nil>
}
