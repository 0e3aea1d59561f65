package fleet

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
)

// revokedListed is how long a revoked agent stays in the list.
const revokedListed = 24 * time.Hour

func notFound(name string) error {
	return fault.Newf(fault.ErrNotFound, "there is no agent %q: see `tutti agent list`", name)
}

// snapshot returns the members that are wanted, as they are now, by name.
func (r *Registry) snapshot(ctx context.Context, wanted func(*fleetv1.Member) bool) ([]*fleetv1.Member, error) {
	if err := r.catchUp(ctx); err != nil {
		return nil, err
	}
	var members []*fleetv1.Member
	r.mu.Lock()
	for _, member := range r.roster {
		if wanted(member) {
			members = append(members, member)
		}
	}
	r.mu.Unlock()
	slices.SortFunc(members, func(a, b *fleetv1.Member) int { return strings.Compare(a.GetName(), b.GetName()) })
	return members, nil
}

// named returns a project's members of these names, or with no names all but those revoked long ago.
func (r *Registry) named(ctx context.Context, project string, names []string) ([]*fleetv1.Member, error) {
	asked := map[string]bool{}
	for _, name := range names {
		asked[name] = true
	}
	members, err := r.snapshot(ctx, func(member *fleetv1.Member) bool {
		current := member.GetRevoked() == nil || time.Since(member.GetRevoked().AsTime()) < revokedListed
		return member.GetProject() == project && (asked[member.GetName()] || len(names) == 0 && current)
	})
	for _, name := range names {
		if err == nil && r.member(address.Agent{Project: project, Name: name}) == nil {
			err = notFound(name)
		}
	}
	return members, err
}

// List returns the agents of these names, or all. It knows nothing of tasks, so an
// agent is drained as soon as no more are claimed for it.
func (r *Registry) List(ctx context.Context, project string, names []string) ([]*fleetv1.AgentStatus, error) {
	members, err := r.named(ctx, project, names)
	if err != nil {
		return nil, err
	}
	rows, err := r.beats.List(ctx, noProject)
	beats := map[string]*fleetv1.Beat{}
	for _, beat := range rows {
		beats[beat.GetReplica()] = beat
	}
	statuses := make([]*fleetv1.AgentStatus, len(members))
	for i, member := range members {
		statuses[i] = statusOf(member, beats[member.GetReplica()])
	}
	return statuses, err
}

func statusOf(member *fleetv1.Member, beat *fleetv1.Beat) *fleetv1.AgentStatus {
	profile := member.GetProfile()
	status := &fleetv1.AgentStatus{
		Name: member.GetName(), Connected: connected(member, beat), Binding: member.GetBinding(),
		Version: profile.GetVersion(), Program: profile.GetProgram(), Machine: profile.GetMachine(),
		Enrolled: member.GetEnrolled(), LastSeen: lastSeen(member, beat),
		UpgradingTo: member.GetUpgrade().GetProgram(), UpgradeFailure: member.GetUpgradeFailure(),
	}
	switch {
	case member.GetRevoked() != nil:
		status.State = fleetv1.AgentState_AGENT_STATE_REVOKED
	case member.GetDrained() && status.GetConnected() && !member.GetPaused():
		status.State = fleetv1.AgentState_AGENT_STATE_DRAINING
	case member.GetDrained():
		status.State = fleetv1.AgentState_AGENT_STATE_DRAINED
	case status.GetConnected():
		status.State = fleetv1.AgentState_AGENT_STATE_CONNECTED
	default:
		status.State = fleetv1.AgentState_AGENT_STATE_DISCONNECTED
	}
	return status
}
