package diag_test

import (
	"slices"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/diag"
)

func TestNearest(t *testing.T) {
	candidates := []string{"web", "db", "port", "ports", "private_address"}
	for name, want := range map[string]string{
		"wbe": "web", "WEB": "web", "prot": "port", "porta": "port", "private_addr3sz": "private_address", "cache": "", "xy": "",
	} {
		for range 2 {
			slices.Reverse(candidates)
			if got, _ := diag.Nearest(name, slices.Values(candidates)); got != want {
				t.Errorf("for %q it suggests %q, want %q", name, got, want)
			}
		}
	}
}
