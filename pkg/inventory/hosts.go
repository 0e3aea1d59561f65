package inventory

import (
	"slices"

	"google.golang.org/protobuf/proto"

	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// PutHost adds an enrolled host, or brings it up to date. It keeps its holders, and
// stays drained unless it has been revoked and is now enrolled anew.
func (s *State) PutHost(name string, facts *modelv1.Machine, labels map[string]string) *inventoryv1.Change {
	before := s.hosts[name].GetHost()
	after := &inventoryv1.Host{Name: name, Serial: s.serial + 1, Facts: facts, Labels: labels}
	if before != nil {
		after.Serial, after.Drained = before.GetSerial(), before.GetDrained() && !before.GetRevoked()
	}
	if proto.Equal(before, after) {
		return nil
	}
	return &inventoryv1.Change{Host: proto.CloneOf(after)}
}

// DrainHost keeps new holders off a host, or lets them on again.
func (s *State) DrainHost(name string, drained bool) *inventoryv1.Change {
	host := proto.CloneOf(s.hosts[name].GetHost())
	if host == nil || host.GetDrained() == drained {
		return nil
	}
	host.Drained = drained
	return &inventoryv1.Change{Host: host}
}

// RemoveHost takes a host out. One that deployments hold goes with the last of them.
func (s *State) RemoveHost(name string) *inventoryv1.Change {
	host := proto.CloneOf(s.hosts[name].GetHost())
	switch {
	case host == nil || host.GetRevoked():
		return nil
	case len(s.held[host.GetSerial()]) == 0:
		return &inventoryv1.Change{Removed: []uint64{host.GetSerial()}}
	}
	host.Revoked = true
	return &inventoryv1.Change{Host: host}
}

// Closed reports whether a host takes no new holders.
func Closed(host *inventoryv1.Host) bool { return host.GetDrained() || host.GetRevoked() }

// revokedOnlyHeldBy returns the hosts that go when a deployment keeps only some holdings.
func (s *State) revokedOnlyHeldBy(uid string, kept []*inventoryv1.Holding) []uint64 {
	stays := map[uint64]bool{}
	for _, holding := range kept {
		stays[holding.GetSerial()] = true
	}
	var serials []uint64
	for _, holding := range s.holders[uid].GetHoldings() {
		if serial := holding.GetSerial(); !stays[serial] && s.resources[serial].GetHost().GetRevoked() && len(s.held[serial]) == 1 {
			serials = append(serials, serial)
		}
	}
	slices.Sort(serials)
	return slices.Compact(serials)
}

// OnHosts returns those of some holdings that are on a snapshot's hosts.
func OnHosts(snapshot *inventoryv1.Inventory, holdings []*inventoryv1.Holding) []*inventoryv1.Holding {
	hosts := make(map[uint64]bool, len(snapshot.GetHosts()))
	for _, host := range snapshot.GetHosts() {
		hosts[host.GetSerial()] = true
	}
	return slices.DeleteFunc(slices.Clone(holdings), func(h *inventoryv1.Holding) bool { return !hosts[h.GetSerial()] })
}
