package fleet

import (
	"context"
	"errors"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
)

const (
	beatInterval = 5 * time.Second
	// beatPatience is how long a silent replica's agents count as connected.
	beatPatience = 3 * beatInterval
	// beatMemory is how long a silent replica's addresses are still passed on.
	beatMemory = 10 * time.Minute
	// tidyInterval is how often old invitations and revoked agents are removed.
	tidyInterval = time.Hour
)

// beatRegularly works until ctx ends, and then says that the replica has stopped.
func (r *Registry) beatRegularly(ctx context.Context) {
	beats, tidyings := time.Tick(beatInterval), time.Tick(tidyInterval)
	for err := r.beat(ctx); ; {
		if err != nil && ctx.Err() == nil {
			r.config.Log.Warn("cannot keep the registry of agents current", "error", err)
		}
		select {
		case <-beats:
			err = r.beat(ctx)
		case <-tidyings:
			err = r.tidy(ctx, time.Now())
		case <-ctx.Done():
			if r.beaten {
				last, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
				_ = r.storeBeat(last, true) // if this fails, the last beat grows old instead
				cancel()
			}
			return
		}
	}
}

func (r *Registry) storeBeat(ctx context.Context, stopped bool) error {
	r.beaten = true
	return r.beats.Change(ctx, noProject, r.replica, func(*fleetv1.Beat) (*fleetv1.Beat, error) {
		return &fleetv1.Beat{Replica: r.replica, Time: timestamppb.Now(), Stopped: stopped, Advertised: r.config.Advertise}, nil
	})
}

// beat shows that this replica lives, and learns the others' addresses. One with nothing to show writes nothing.
func (r *Registry) beat(ctx context.Context) error {
	r.mu.Lock()
	visited := len(r.visits) > 0
	r.mu.Unlock()
	if !visited && len(r.config.Advertise) == 0 {
		return nil
	}
	if err := r.storeBeat(ctx, false); err != nil {
		return err
	}
	beats, err := r.beats.List(ctx, noProject)
	if err != nil {
		return err
	}
	var servers []string
	for _, beat := range beats {
		if time.Since(beat.GetTime().AsTime()) < beatMemory {
			servers = append(servers, beat.GetAdvertised()...)
		} else {
			err = errors.Join(err, r.bury(ctx, beat))
		}
	}
	slices.Sort(servers)
	r.setServers(slices.Compact(servers))
	return err
}

// Servers returns the addresses that the replicas advertise.
func (r *Registry) Servers() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.servers)
}

func (r *Registry) setServers(servers []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Equal(r.servers, servers) {
		r.servers = servers
		for _, v := range r.visits {
			nudge(v.changed)
		}
	}
}

// bury removes a replica's last beat, once its time is in the rows of the agents that were never seen again.
func (r *Registry) bury(ctx context.Context, beat *fleetv1.Beat) error {
	members, err := r.snapshot(ctx, func(member *fleetv1.Member) bool { return member.GetReplica() == beat.GetReplica() })
	for _, member := range members {
		err = errors.Join(err, r.members.Change(ctx, member.GetProject(), member.GetName(), func(member *fleetv1.Member) (*fleetv1.Member, error) {
			if member.GetReplica() == beat.GetReplica() {
				member.Replica, member.Paused, member.Seen = "", false, lastSeen(member, beat)
			}
			return member, nil
		}))
	}
	if err != nil {
		return err
	}
	return r.beats.Change(ctx, noProject, beat.GetReplica(), remove)
}

// lastSeen takes the beat of the member's replica, which may be nil.
func lastSeen(member *fleetv1.Member, beat *fleetv1.Beat) *timestamppb.Timestamp {
	if beat.GetTime().AsTime().After(member.GetSeen().AsTime()) {
		return beat.GetTime()
	}
	return member.GetSeen()
}

func connected(member *fleetv1.Member, beat *fleetv1.Beat) bool {
	return member.GetReplica() != "" && !beat.GetStopped() && time.Since(lastSeen(member, beat).AsTime()) < beatPatience
}
