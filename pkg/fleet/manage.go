package fleet

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
)

// maxRevokedKeys bounds a name's record. An older key is refused too, as unknown.
const maxRevokedKeys = 100

// amend changes the row of an agent that has not been revoked.
func (r *Registry) amend(ctx context.Context, agent address.Agent, change func(*fleetv1.Member)) error {
	return r.members.Change(ctx, agent.Project, agent.Name, func(member *fleetv1.Member) (*fleetv1.Member, error) {
		switch {
		case member == nil:
			return nil, notFound(agent.Name)
		case member.GetRevoked() != nil:
			return nil, fault.Newf(fault.ErrRefused, "the agent %q has been revoked", agent.Name)
		}
		change(member)
		return member, nil
	})
}

// SetDrained stops or resumes the giving of new tasks to an agent.
func (r *Registry) SetDrained(ctx context.Context, agent address.Agent, drained bool) error {
	return r.amend(ctx, agent, func(member *fleetv1.Member) { member.Drained = drained })
}

// Revoke shuts an agent out, and frees its name.
func (r *Registry) Revoke(ctx context.Context, agent address.Agent) error {
	err := r.amend(ctx, agent, func(member *fleetv1.Member) {
		if member.Revoked = timestamppb.Now(); member.GetReplica() != "" {
			member.Seen = member.GetRevoked()
		}
		keys := append(member.GetRevokedKeys(), member.GetKey())
		member.RevokedKeys = keys[max(0, len(keys)-maxRevokedKeys):]
		member.Key, member.Upgrade, member.Replica = nil, nil, ""
	})
	if err != nil && !errors.Is(err, fault.ErrRefused) {
		return err
	}
	return r.catchUp(ctx)
}

// Upgrade orders the agents of these names, or all, to run the program for their
// architecture. It orders none if one has no program.
func (r *Registry) Upgrade(ctx context.Context, project string, names []string, programs map[string]string) error {
	members, err := r.named(ctx, project, names)
	if err != nil {
		return err
	}
	if len(names) == 0 {
		members = slices.DeleteFunc(members, func(member *fleetv1.Member) bool { return member.GetRevoked() != nil })
	}
	architecture := func(member *fleetv1.Member) string { return member.GetProfile().GetMachine().GetArchitecture() }
	for _, member := range members {
		if programs[architecture(member)] == "" {
			return fault.Newf(fault.ErrRefused, "the agent %q runs on %s: add a --binary for that architecture", member.GetName(), architecture(member))
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(recorders)
	for _, member := range members {
		upgrade := &fleetv1.Upgrade{Id: rand.Text(), Program: programs[architecture(member)]}
		group.Go(func() error {
			return r.amend(ctx, AgentOf(member), func(member *fleetv1.Member) { member.Upgrade, member.UpgradeFailure = upgrade, "" })
		})
	}
	return group.Wait()
}
