package address_test

import (
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

func TestAnyNameIsTwoPlainTokens(t *testing.T) {
	plain := regexp.MustCompile(`^[-_=a-zA-Z0-9]+\.[-_=a-zA-Z0-9]+$`)
	for _, name := range []string{"shop", "a.b", "*", ">", "two words", "=2E", "100%", "a+b", "café", "../.."} {
		want := address.Deployment{Project: name, Name: name}
		got, err := address.DeploymentIn("tutti.log." + want.Tokens())
		if !plain.MatchString(want.Tokens()) || got != want || err != nil {
			t.Errorf("%q is %q, and reads back as %q (%v)", name, want.Tokens(), got, err)
		}
	}
}

func TestBadNamesAreRefused(t *testing.T) {
	for _, name := range []string{"", "  ", "a\nb", "\x1b[2J", "\xff", strings.Repeat("x", address.MaxNameLength+1)} {
		if _, err := address.ParseDeployment(&modelv1.DeploymentName{Name: name}); !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("%q gave %v, want a refusal", name, err)
		}
	}
}
