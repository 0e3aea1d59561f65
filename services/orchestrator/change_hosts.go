package orchestrator

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/fault"
	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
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
