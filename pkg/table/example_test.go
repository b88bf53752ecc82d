package table_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/ebb-sampler/ebb/pkg/table"
)

func ExampleRead() {
	text := "email;joined;spent\nada@example.org;31.01.2024;12,50\nbo@example.org;01.02.2024;NA\n"
	rows, err := table.Read("-", table.ReadOptions{Stdin: strings.NewReader(text)})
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
	// {"email":"fake-1","joined":"31.01.2024","spent":12.50}
}
