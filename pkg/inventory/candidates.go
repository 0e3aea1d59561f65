package inventory

import (
	"maps"
	"strconv"

	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
)

// ClaimSet is what is taken of resources and hosts, by serial number, as the resolver is told it.
type ClaimSet map[uint64][]*resolutionv1.Claim

// Claims returns all that is taken in a snapshot.
func Claims(snapshot *inventoryv1.Inventory) ClaimSet {
	claims := ClaimSet{}
	for _, r := range snapshot.GetResources() {
		holder := "another resource"
		if deployment := r.GetNode().GetOrigin().GetDeployment(); deployment != "" {
			holder = "deployment " + strconv.Quote(deployment)
		}
		for _, h := range r.GetOwn() {
			claims.add(serialOf(r), holder, h)
		}
	}
	for _, holder := range snapshot.GetHolders() {
		claims.Add("deployment "+strconv.Quote(holder.GetName()), holder.GetHoldings())
	}
	return claims
}

// Add counts some holdings, whose holder messages call by the words given.
func (c ClaimSet) Add(holder string, holdings []*inventoryv1.Holding) {
	for _, h := range holdings {
		c.add(h.GetSerial(), holder, h)
	}
}

func (c ClaimSet) add(serial uint64, holder string, h *inventoryv1.Holding) {
	if h.GetCapability() != "" {
		c[serial] = append(c[serial], &resolutionv1.Claim{Capability: h.GetCapability(), Holder: holder, Allocation: h.GetAllocation()})
	}
}

// Selectable describes a resource to the resolver, for a choice that binds no
// capability. Its attributes are among its properties. So are a host's CPUs and
// memory, with the claims on them, since such a choice takes from the node itself.
func Selectable(r *inventoryv1.Resource, claims []*resolutionv1.Claim) *resolutionv1.Candidate {
	node := r.GetNode()
	candidate := &resolutionv1.Candidate{
		Id: node.GetId(), Name: node.GetTemplate(), Type: node.GetType(), External: true,
		Properties: merged(node.GetProperties(), node.GetAttributes()), Capabilities: map[string]*modelv1.Capability{},
	}
	for name, capability := range node.GetCapabilities() {
		candidate.Capabilities[name] = &modelv1.Capability{Properties: merged(capability.GetProperties(), capability.GetAttributes())}
	}
	if r.GetHost() == nil {
		return candidate
	}
	candidate.Metered, candidate.Drained = true, Closed(r.GetHost())
	candidate.Disconnected = r.GetHost().GetDisconnected()
	candidate.Properties = merged(candidate.GetProperties(), Capacity(node))
	for _, claim := range claims {
		if claim.GetCapability() == HostCapability {
			candidate.Claims = append(candidate.Claims, &resolutionv1.Claim{Holder: claim.GetHolder(), Allocation: claim.GetAllocation()})
		}
	}
	return candidate
}

// merged may return one of its arguments.
func merged(a, b map[string]*modelv1.Value) map[string]*modelv1.Value {
	if len(b) == 0 {
		return a
	}
	both := make(map[string]*modelv1.Value, len(a)+len(b))
	maps.Copy(both, a)
	maps.Copy(both, b)
	return both
}

// Capacity returns what a Compute node is known to have of the Reservable properties.
func Capacity(node *modelv1.Node) map[string]*modelv1.Value {
	capacity := map[string]*modelv1.Value{}
	for _, name := range Reservable() {
		if v := node.GetCapabilities()[HostCapability].GetProperties()[name]; amount(v) > 0 {
			capacity[name] = v
		}
	}
	return capacity
}
