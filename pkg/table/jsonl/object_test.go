package jsonl

import (
	"encoding/json"
	"maps"
	"testing"
)

func FuzzMembersAreThoseOfTheStandardLibrary(f *testing.F) {
	f.Add(`}`)
	f.Add(` "a\\" : "\\\"}" , "b":[{"c":"]"},[]],"":-1.5e+3,"\ud800é":null, "a":{ } ,"z":true}`)
	f.Fuzz(func(t *testing.T, rest string) {
		var members map[string]json.RawMessage
		if json.Unmarshal([]byte("{"+rest), &members) != nil {
			return
		}
		got := map[string]string{}
		err := eachMember("{"+rest, func(key, value string) error {
			got[key] = value
			return nil
		})
		if err != nil || !maps.EqualFunc(got, members, func(value string, want json.RawMessage) bool {
			return value == string(want) || nesting(value) > 0 && value[0] == want[0]
		}) {
			t.Errorf("%v: %q", err, got)
		}
	})
}
