package model_test

import (
	"fmt"
	"log"

	"github.com/ebb-sampler/ebb/pkg/model"
)

// A kind keeps its numbers in tensors, and the rest in entries.
func ExampleFile() {
	file := model.NewFile("line")
	model.SetTensor(file, "slope", []float64{2, 3}, 2)
	data, err := file.MarshalBinary()
	if err != nil {
		log.Fatal(err)
	}

	read, err := model.ParseFile(data)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Tensor[float64](read, "slope", -1))
	// Output: [2 3] [2] <nil>
}
