package cloud

import (
	"context"
	"fmt"

	"github.com/tutti-tosca/tutti/pkg/provider"
)

// action is what a task's input of that name asks for.
type action struct {
	do func(*job, context.Context) error
	// check, if there is one, finds what would make do fail, and gives the outputs that are known beforehand.
	check func(*job, context.Context, provider.Checker) error
}

var actions = map[string]action{
	"create machine":    {do: (*job).createMachine, check: (*job).checkMachine},
	"await machine":     {do: (*job).awaitMachine},
	"power_on machine":  {do: (*job).powerOn},
	"power_off machine": {do: (*job).powerOff},
	"delete machine":    {do: (*job).deleteMachine},
	"read port":         {do: (*job).readPort},
	"create network":    {do: (*job).createNetwork, check: (*job).checkNetwork},
	"delete network":    deleting(provider.Provider.DeleteNetwork),
	"create volume":     {do: (*job).createVolume, check: (*job).checkVolume},
	"delete volume":     deleting(provider.Provider.DeleteVolume),
	"attach volume":     {do: (*job).attach},
	"detach volume":     {do: (*job).detach},
	"create address":    {do: (*job).createAddress, check: (*job).checkAddress},
	"delete address":    deleting(provider.Provider.DeleteAddress),
	"create forwarding": {do: (*job).createForwarding},
	"delete forwarding": deleting(provider.Provider.DeleteForward),
	"create rule":       {do: (*job).createRule, check: (*job).checkRule},
	"delete rule":       deleting(provider.Provider.DeleteRule),
}

func deleting(remove func(provider.Provider, context.Context, provider.Owner) error) action {
	return action{do: func(j *job, ctx context.Context) error { return remove(j.provider, ctx, j.own()) }}
}

func (j *job) do(ctx context.Context) error {
	a, ok := actions[j.text("action")]
	if !ok {
		return fmt.Errorf("a provider has no action %q", j.text("action"))
	}
	return a.do(j, ctx)
}
