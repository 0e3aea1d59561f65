package rpc_test

import (
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/rpc"
)

func TestAURLIsNoAddress(t *testing.T) {
	if _, err := rpc.Dial("https://127.0.0.1:7440"); err == nil || !strings.Contains(err.Error(), "HOST:PORT") {
		t.Errorf("got %v, want to be told the form of an address", err)
	}
}
