//go:build full

package rules

import "testing"

func TestFullIndependentColumnsHaveNoRules(t *testing.T) {
	for _, rows := range []int{20, 50, 200, 2000} {
		checkNoRules(t, rows, 7, 100)
		checkNoRules(t, rows, 30, 10)
		checkNoRules(t, rows, 300, 2)
	}
}
