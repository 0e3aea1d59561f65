package agent

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"google.golang.org/grpc"

	"github.com/tutti-tosca/tutti/pkg/fault"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	"github.com/tutti-tosca/tutti/pkg/runner/compute"
)

// failingOver answers each call with the next of its errors, and then that the guest has connected.
type failingOver struct {
	agentv1.AgentServiceClient
	errs []error
}

func (f *failingOver) CheckGuest(context.Context, *agentv1.CheckGuestRequest, ...grpc.CallOption) (*agentv1.CheckGuestResponse, error) {
	if len(f.errs) == 0 {
		return &agentv1.CheckGuestResponse{Connected: true}, nil
	}
	err := f.errs[0]
	f.errs = f.errs[1:]
	return nil, err
}

func TestAFailoverFailsNoInstall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// The uplink closes its connection as it moves to another replica, which cancels the calls on it.
		r := reception{server: &failingOver{errs: []error{fault.ErrForbidden, fault.ErrUnavailable, context.Canceled}}}
		if _, err := r.Connected(t.Context(), compute.Guest{}); !errors.Is(err, fault.ErrForbidden) {
			t.Errorf("a refusal gave %v", err)
		}
		if connected, err := r.Connected(t.Context(), compute.Guest{}); !connected || err != nil {
			t.Errorf("after a failover, connected is %t (%v)", connected, err)
		}
	})
}
