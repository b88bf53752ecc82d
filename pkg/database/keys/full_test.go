//go:build full

package keys_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/keys"
	"github.com/ebb-sampler/ebb/pkg/database/stores"
)

func shared(t *testing.T, name string) *database.Database {
	t.Helper()
	d, err := stores.Read(t.Context(), filepath.Join(os.Getenv("EBB_SHARED"), "databases", name), stores.ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestChinookGetsItsKeysBack(t *testing.T) {
	d := shared(t, "chinook.sqlite")
	want := append(strings.Fields(describe(d.Catalog)), "Customer.Email")
	for i, declared := range d.Tables {
		d.Tables[i] = database.Table{Name: declared.Name, Columns: declared.Columns}
	}
	keys.Infer(d)
	got := strings.Fields(describe(d.Catalog))
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestBaseball(t *testing.T) {
	if got := describe(shared(t, "baseball").Catalog); got != "fielding.players_id=players.id players.id" {
		t.Error(got)
	}
}
