package conductor

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/fault"
	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/topology"
)

// toHeal returns the instances that a request heals.
func (c *changer) toHeal(snapshot *inventoryv1.Inventory) (ids []string, err error) {
	if c.request.GetHeal() == nil {
		return nil, nil
	}
	names, stranded := c.request.GetHeal().GetNodes(), c.stranded(snapshot)
	known := map[string]bool{}
	for _, node := range c.stands.GetModel().GetNodes() {
		known[node.GetId()], known[node.GetTemplate()] = true, true
		_, lost := stranded[node.GetId()]
		if len(names) == 0 && lost || slices.Contains(names, node.GetId()) || slices.Contains(names, node.GetTemplate()) {
			ids = append(ids, node.GetId())
		}
	}
	for _, name := range names {
		if known[name] {
			continue
		}
		if near, ok := diag.Nearest(name, maps.Keys(known)); ok {
			return nil, fault.Newf(fault.ErrInvalid, "%q has no node %q; did you mean %q?", c.name.Name, name, near)
		}
		return nil, fault.Newf(fault.ErrInvalid, "%q has no node %q", c.name.Name, name)
	}
	return ids, nil
}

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

// presentHosts returns the serials of the enrolled hosts that can take work.
func presentHosts(snapshot *inventoryv1.Inventory) map[uint64]bool {
	present := map[uint64]bool{}
	for _, host := range snapshot.GetHosts() {
		present[host.GetSerial()] = !host.GetRevoked() && !host.GetDisconnected()
	}
	return present
}

// optionsFor returns the intent's options without the hosts of nodes that have
// gone, and without the holds that healed nodes have on hosts that have.
func (c *changer) optionsFor(model *modelv1.Model, heal []string, snapshot *inventoryv1.Inventory) *modelv1.PlanOptions {
	options, present := proto.CloneOf(c.intent.options), presentHosts(snapshot)
	for _, id := range heal {
		if !present[options.GetTenancies()[id].GetSerial()] {
			delete(options.GetTenancies(), id)
		}
	}
	maps.DeleteFunc(options.GetHosts(), func(name, _ string) bool {
		return c.request.GetUpdate().GetOptions().GetHosts()[name] == "" &&
			!slices.ContainsFunc(model.GetNodes(), func(node *modelv1.Node) bool { return node.GetId() == name || node.GetTemplate() == name })
	})
	return options
}
