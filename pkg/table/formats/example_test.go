package formats_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

func ExampleRead() {
	text := "email;joined;spent\nada@example.org;31.01.2024;12,50\nbo@example.org;01.02.2024;NA\n"
	rows, err := formats.Read(context.Background(), "-", table.ReadOptions{Stdin: strings.NewReader(text)})
	if err != nil {
		log.Fatal(err)
	}
	for _, column := range rows.Schema.Columns {
		fmt.Println(column.Name, column.Kind)
	}
	fmt.Println(string(rows.AppendJSON(nil, 0)))
	// Output:
	// email identifier
	// joined date
	// spent real
	// {"email":"patricia.perry@example.com","joined":"31.01.2024","spent":12.50}
}
