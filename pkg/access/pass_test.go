package access

import (
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/pkg/store/storetest"
)

func TestAPassHoldsOnAnyGateOfItsStoreUntilItExpires(t *testing.T) {
	own, _ := storetest.Open(t)
	foreign, _ := storetest.Open(t)
	log := slog.New(slog.DiscardHandler)
	issuer, token := NewGate(own, false, log), pki.NewToken(pki.APIToken, "pin")
	pass := issuer.sealPass(token, time.Now().Add(time.Hour))
	if text, err := NewGate(own, false, log).redeem(pass); err != nil || text != token.Reveal() {
		t.Errorf("another replica does not take the pass: %v", err)
	}
	for name, pass := range map[string]string{
		"expired":   issuer.sealPass(token, time.Now().Add(-time.Second)),
		"cut short": pass[:len(pass)-4],
		"empty":     passPrefix,
		"foreign":   NewGate(foreign, false, log).sealPass(token, time.Now().Add(time.Hour)),
	} {
		if _, err := issuer.redeem(pass); !errors.Is(err, fault.ErrUnauthenticated) {
			t.Errorf("a pass that is %s gives %v", name, err)
		}
	}
}
