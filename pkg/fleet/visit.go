package fleet

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
	"github.com/tutti-tosca/tutti/pkg/pause"
)

// recorders is how many visits are written at once.
const recorders = 8

// Visit is an agent's stay at this replica. Its row is written when it arrives
// and leaves, and behind its back: a storm of reconnections waits for no disk.
type Visit struct {
	registry *Registry
	agent    address.Agent
	key      []byte
	changed  chan struct{}
	ctx      context.Context
	end      context.CancelCauseFunc

	// The registry's lock guards the rest.
	profile *fleetv1.Profile
	paused  bool
	// recorded means that the arrival has been written.
	recorded bool
}

// Arrive starts a visit, and ends any earlier one of the agent. The caller must call Leave.
func (r *Registry) Arrive(ctx context.Context, member *fleetv1.Member, profile *fleetv1.Profile) (*Visit, error) {
	if err := checkProfile(profile); err != nil {
		return nil, err
	}
	// It may just have been drained or revoked.
	if err := r.catchUp(ctx); err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	v := &Visit{registry: r, agent: AgentOf(member), key: member.GetKey(), changed: make(chan struct{}, 1), profile: profile}
	if err := checkKey(r.roster[v.agent], v.key); err != nil {
		return nil, err
	}
	v.ctx, v.end = context.WithCancelCause(ctx)
	if earlier := r.visits[v.agent]; earlier != nil {
		earlier.end(fault.Newf(fault.ErrRefused, "the agent %q has connected again", v.agent.Name))
	}
	r.visits[v.agent] = v
	v.update(r.roster[v.agent])
	return v, nil
}

// Context ends with the visit, and its cause says why: the agent may have been revoked.
func (v *Visit) Context() context.Context { return v.ctx }

// Changed signals when Instructions may have another answer, and at first.
func (v *Visit) Changed() <-chan struct{} { return v.changed }

// Remind makes Changed signal.
func (v *Visit) Remind() { nudge(v.changed) }

// Instructions returns the agent's orders and whether it is drained.
func (v *Visit) Instructions() (orders *fleetv1.Orders, drained bool) {
	r := v.registry
	r.mu.Lock()
	defer r.mu.Unlock()
	member := r.roster[v.agent]
	return &fleetv1.Orders{Servers: r.servers, Upgrade: member.GetUpgrade()}, member.GetDrained()
}

// SetPaused says whether claims for the agent have stopped.
func (v *Visit) SetPaused(paused bool) {
	v.registry.mu.Lock()
	defer v.registry.mu.Unlock()
	if v.paused != paused {
		v.paused = paused
		v.registry.touch(v.agent)
	}
}

// SetProfile takes what the agent now says of itself.
func (v *Visit) SetProfile(profile *fleetv1.Profile) error {
	if err := checkProfile(profile); err != nil {
		return err
	}
	v.registry.mu.Lock()
	defer v.registry.mu.Unlock()
	v.profile = profile
	v.registry.touch(v.agent)
	return nil
}

// Leave ends the visit.
func (v *Visit) Leave() {
	v.end(nil)
	r := v.registry
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.visits[v.agent] == v {
		delete(r.visits, v.agent)
		r.touch(v.agent)
	}
}

// update needs the registry's lock, as does touch.
func (v *Visit) update(member *fleetv1.Member) {
	if err := checkKey(member, v.key); err != nil {
		v.end(err)
	}
	nudge(v.changed)
	v.registry.touch(v.agent)
}

func (r *Registry) touch(agent address.Agent) {
	r.unrecorded[agent] = true
	nudge(r.changed)
}

func (r *Registry) dismissAll(cause error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, v := range r.visits {
		v.end(fault.Newf(fault.ErrUnavailable, "this orchestrator has lost the store: %v", cause))
	}
}

// recordVisits brings rows into line with the visits until ctx ends.
func (r *Registry) recordVisits(ctx context.Context) {
	for {
		select {
		case <-r.changed:
		case <-ctx.Done():
			return
		}
		r.mu.Lock()
		agents := r.unrecorded
		r.unrecorded = map[address.Agent]bool{}
		r.mu.Unlock()
		var group errgroup.Group
		group.SetLimit(recorders)
		for agent := range agents {
			group.Go(func() error { return r.record(ctx, agent) })
		}
		if err := group.Wait(); err != nil && ctx.Err() == nil {
			r.config.Log.Warn("cannot record which agents are connected", "error", err)
			pause.For(ctx, time.Second)
		}
	}
}

func (r *Registry) record(ctx context.Context, agent address.Agent) error {
	var visit *Visit
	err := r.members.Change(ctx, agent.Project, agent.Name, func(member *fleetv1.Member) (*fleetv1.Member, error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		visit = r.visits[agent]
		revised := r.revise(member, visit)
		if proto.Equal(revised, member) {
			return nil, errUnchanged
		}
		revised.Seen = timestamppb.Now()
		return revised, nil
	})
	r.mu.Lock()
	defer r.mu.Unlock()
	if err != nil && !errors.Is(err, errUnchanged) {
		r.touch(agent)
		return err
	}
	if visit != nil {
		visit.recorded = true
	}
	return nil
}

// revise returns a row as it should be, given the visit that its agent is paying, if any.
func (r *Registry) revise(member *fleetv1.Member, v *Visit) *fleetv1.Member {
	member = proto.CloneOf(member)
	holder := member.GetReplica()
	switch {
	case v == nil || checkKey(member, v.key) != nil:
		if holder == r.replica {
			member.Replica, member.Paused = "", false
		}
	case v.recorded && holder != "" && holder != r.replica:
		// The agent has moved on, and this connection has yet to time out.
	default:
		member.Replica, member.Paused, member.Profile = r.replica, v.paused, v.profile
		switch upgrade := member.GetUpgrade(); {
		case upgrade == nil:
		case upgrade.GetProgram() == v.profile.GetProgram():
			member.Upgrade = nil
		case upgrade.GetId() == v.profile.GetFailedUpgrade():
			member.Upgrade, member.UpgradeFailure = nil, v.profile.GetFailure()
		}
	}
	return member
}
