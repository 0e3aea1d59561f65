// Package inventory holds the rules of a project's inventory: the resources that
// users register and deployments offer, the enrolled hosts, and who holds how much of each.
//
// It has no clock and does no I/O. A rule looks at the State and returns a Change,
// which is nil if there is nothing to do. The caller stores the change, on the
// condition that the state has not moved, and then applies it.
package inventory

import (
	"cmp"
	"maps"
	"slices"

	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// State is an inventory with its indexes. It is not safe for concurrent use.
type State struct {
	version   uint64
	serial    uint64
	resources map[uint64]*inventoryv1.Resource
	named     map[string]*inventoryv1.Resource
	// hosts has the resources that are enrolled hosts, whose names are apart from the others'.
	hosts map[string]*inventoryv1.Resource
	// offers has the serial numbers of each provider's resources.
	offers map[string][]uint64
	types  map[string]*modelv1.Types
	// holders is by uid, and held by serial number and then uid.
	holders map[string]*inventoryv1.Holder
	held    map[uint64]map[string][]*inventoryv1.Holding
}

// Restore indexes a snapshot. Nil is the empty inventory.
func Restore(snapshot *inventoryv1.Inventory) *State {
	s := &State{
		serial:    snapshot.GetSerial(),
		resources: map[uint64]*inventoryv1.Resource{},
		named:     map[string]*inventoryv1.Resource{},
		hosts:     map[string]*inventoryv1.Resource{},
		offers:    map[string][]uint64{},
		types:     map[string]*modelv1.Types{},
		holders:   map[string]*inventoryv1.Holder{},
		held:      map[uint64]map[string][]*inventoryv1.Holding{},
	}
	s.Apply(&inventoryv1.Change{Added: snapshot.GetResources(), Types: snapshot.GetTypes()})
	for _, host := range snapshot.GetHosts() {
		s.Apply(&inventoryv1.Change{Host: host})
	}
	for _, holder := range snapshot.GetHolders() {
		s.Apply(&inventoryv1.Change{Holder: holder})
	}
	s.version = snapshot.GetVersion()
	return s
}

// Apply folds a change into the state.
func (s *State) Apply(change *inventoryv1.Change) {
	s.version++
	providers := map[string]bool{}
	for _, serial := range change.GetRemoved() {
		r := s.resources[serial]
		delete(s.resources, serial)
		delete(s.namesFor(r), nameOf(r))
		delete(s.held, serial)
		providers[r.GetProvider()] = true
	}
	for provider := range providers {
		s.offers[provider] = slices.DeleteFunc(s.offers[provider], func(serial uint64) bool { return s.resources[serial] == nil })
		if len(s.offers[provider]) == 0 {
			delete(s.offers, provider)
		}
	}
	maps.Copy(s.types, change.GetTypes())
	for _, r := range change.GetRevised() {
		delete(s.named, nameOf(s.resources[serialOf(r)]))
	}
	for _, r := range slices.Concat(change.GetRevised(), change.GetAdded()) {
		s.put(r)
	}
	if host := change.GetHost(); host != nil {
		s.put(ResourceOf(host))
	}
	s.forget(change.GetReleased())
	if holder := change.GetHolder(); holder != nil {
		s.putHolder(holder)
	}
	for _, holder := range change.GetHolders() {
		s.putHolder(holder)
	}
}

func (s *State) putHolder(holder *inventoryv1.Holder) {
	uid := holder.GetUid()
	s.forget(uid)
	s.holders[uid] = holder
	for _, holding := range holder.GetHoldings() {
		// The snapshot that a deployment is completed against leaves some resources out.
		if held := s.held[holding.GetSerial()]; held != nil {
			held[uid] = append(held[uid], holding)
		}
	}
}

func (s *State) put(r *inventoryv1.Resource) {
	serial := serialOf(r)
	if provider := r.GetProvider(); provider != "" && s.resources[serial] == nil {
		s.offers[provider] = append(s.offers[provider], serial)
	}
	s.serial, s.resources[serial], s.namesFor(r)[nameOf(r)] = max(s.serial, serial), r, r
	if s.held[serial] == nil {
		s.held[serial] = map[string][]*inventoryv1.Holding{}
	}
}

func (s *State) namesFor(r *inventoryv1.Resource) map[string]*inventoryv1.Resource {
	if r.GetHost() != nil {
		return s.hosts
	}
	return s.named
}

func (s *State) forget(uid string) {
	for _, holding := range s.holders[uid].GetHoldings() {
		delete(s.held[holding.GetSerial()], uid)
	}
	delete(s.holders, uid)
}

// Snapshot returns the whole state. Later changes do not alter it.
func (s *State) Snapshot() *inventoryv1.Inventory {
	snapshot := &inventoryv1.Inventory{
		Serial:    s.serial,
		Version:   s.version,
		Types:     map[string]*modelv1.Types{},
		Resources: slices.SortedFunc(maps.Values(s.named), func(a, b *inventoryv1.Resource) int { return cmp.Compare(nameOf(a), nameOf(b)) }),
		Holders:   slices.SortedFunc(maps.Values(s.holders), func(a, b *inventoryv1.Holder) int { return cmp.Compare(a.GetUid(), b.GetUid()) }),
	}
	for _, r := range snapshot.GetResources() {
		snapshot.Types[r.GetTypes()] = s.types[r.GetTypes()]
		if coming := r.GetComing(); coming != nil {
			snapshot.Types[coming.GetTypes()] = s.types[coming.GetTypes()]
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.hosts)) {
		snapshot.Hosts = append(snapshot.Hosts, s.hosts[name].GetHost())
	}
	return snapshot
}

// Size counts the resources and holders, which is what a snapshot costs.
func (s *State) Size() int { return len(s.resources) + len(s.holders) }

func nameOf(r *inventoryv1.Resource) string   { return r.GetNode().GetOrigin().GetResource() }
func serialOf(r *inventoryv1.Resource) uint64 { return r.GetNode().GetOrigin().GetSerial() }
