package remote_test

import (
	"errors"
	"os/exec"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/remote"
)

func TestParseTarget(t *testing.T) {
	for text, want := range map[string]remote.Target{
		"box":                     {Host: "box"},
		"root@box:2222":           {User: "root", Host: "box", Port: 2222},
		"me@corp@192.0.2.1":       {User: "me@corp", Host: "192.0.2.1"},
		"2001:db8::1":             {Host: "2001:db8::1"},
		"[2001:db8::1]":           {Host: "2001:db8::1"},
		"root@[2001:db8::1]:2222": {User: "root", Host: "2001:db8::1", Port: 2222},
	} {
		got, err := remote.ParseTarget(text)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", text, err, diff)
		}
	}
	for _, text := range []string{"", "root@", "box:ssh", "box:0", "box:65536", "-v", "a b", "a;b", "$USER@box", "-l@box"} {
		if _, err := remote.ParseTarget(text); !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("%q gave %v, want a refusal", text, err)
		}
	}
}

func TestQuote(t *testing.T) {
	const text = "it's \"$HOME\" `id`\n\\ *"
	if out, err := exec.Command("sh", "-c", "printf %s "+remote.Quote(text)).Output(); err != nil || string(out) != text {
		t.Errorf("the shell read %q (%v)", out, err)
	}
}
