package pki_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/tutti-tosca/tutti/pkg/pki"
)

func TestRenewingAlwaysHasHalfItsLifeLeft(t *testing.T) {
	authority := must(pki.New(newKey(t)))
	synctest.Test(t, func(t *testing.T) {
		source := authority.Renewing(pki.Identity{Role: pki.Orchestrator}, 10*time.Hour)
		issued := map[string]bool{}
		for hour := range 24 {
			certificate, err := source()
			if err != nil {
				t.Fatal(err)
			}
			if left := time.Until(certificate.Leaf.NotAfter); left < 5*time.Hour {
				t.Errorf("at hour %d, %s is left", hour, left)
			}
			issued[certificate.Leaf.SerialNumber.String()] = true
			time.Sleep(time.Hour)
		}
		if len(issued) != 4 {
			t.Errorf("%d certificates were issued, want 4", len(issued))
		}
	})
}
