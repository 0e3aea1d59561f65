package orchestrator

import (
	"context"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/inventory"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// stranded returns the nodes that stand on an enrolled host which is revoked or
// disconnected, or that stand for one, each with the host's serial number.
func (c *changer) stranded(snapshot *inventoryv1.Inventory) map[string]uint64 {
	present, graph := presentHosts(snapshot), topology.New(c.stands.GetModel())
	lost := map[string]uint64{}
	for _, node := range c.stands.GetModel().GetNodes() {
		for under := node; under != nil; under = graph.Host(under.GetId()) {
			if serial := c.enrolledHostOf(under); serial != 0 {
				if !present[serial] {
					lost[node.GetId()] = serial
				}
				break
			}
		}
	}
	return lost
}

// enrolledHostOf returns the serial number of the host that a node is, or that backs it, or zero.
func (c *changer) enrolledHostOf(node *modelv1.Node) uint64 {
	if node.GetOrigin().GetEnrolled() {
		return node.GetOrigin().GetSerial()
	}
	revision, ok := c.stands.GetRevisions()[node.GetId()]
	if !ok {
		revision = c.stands.GetRevision()
	}
	return c.stands.GetEditions()[revision].GetOptions().GetTenancies()[node.GetId()].GetSerial()
}

// forHealing returns the inventory in which some nodes get other hosts if theirs are
// gone. Nothing moves to a host that is away, and one that the user has named stays.
func (c *changer) forHealing(snapshot *inventoryv1.Inventory, heal []string) *inventoryv1.Inventory {
	if len(heal) == 0 {
		return snapshot
	}
	lost, left := c.stranded(snapshot), map[uint64]bool{}
	for _, id := range heal {
		left[lost[id]] = true
	}
	named := slices.Collect(maps.Values(c.intent.options.GetHosts()))
	healing := &inventoryv1.Inventory{
		Resources: snapshot.GetResources(), Types: snapshot.GetTypes(), Holders: snapshot.GetHolders(), Serial: snapshot.GetSerial(), Version: snapshot.GetVersion(),
	}
	for _, host := range snapshot.GetHosts() {
		switch {
		case slices.Contains(named, host.GetName()):
		case left[host.GetSerial()]:
			continue
		case host.GetDisconnected():
			host = proto.CloneOf(host)
			host.Drained = true
		}
		healing.Hosts = append(healing.Hosts, host)
	}
	return healing
}

// checkInventory says whether the inventory would agree to a change, and changes nothing.
// The deployment's owner asks again, for good, as the run begins.
func (c *changer) checkInventory(ctx context.Context, o *outcome) error {
	if undeploying(c.d) {
		return nil
	}
	transition := inventory.Transition{
		UID: c.d.Revision().GetUid(), Name: c.name.Name, Source: inventory.Source{Model: o.model},
		Taken: inventory.Taken(o.model, o.options.GetTenancies()), Standing: c.stands.GetModel(),
	}
	if inventory.Offers(o.model) {
		graph, current := topology.New(o.model), c.d.Reader()
		transition.Source.Read = func(reference *modelv1.Reference) *modelv1.Value {
			if v := graph.Initial(reference); value.Known(v) {
				return v
			}
			return current(reference)
		}
	}
	return c.replica.Ledger().Commit(ctx, c.name.Project, func(s *inventory.State) (*inventoryv1.Change, error) {
		_, err := s.Transit(transition)
		return nil, err
	})
}
