package inventory

import (
	"fmt"
	"maps"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/fault"
	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
)

// maxNamed is how many deployments a refusal names.
const maxNamed = 10

// Register adds each node of a model as a resource, or none of them, and returns
// their names. One that is registered already, exactly so, stays as it is.
func (s *State) Register(source Source) (*inventoryv1.Change, []string, error) {
	d := newDescriber(source)
	var names []string
	var fresh []*inventoryv1.Resource
	for _, node := range source.Model.GetNodes() {
		name := d.name(node)
		if strings.Contains(name, "/") {
			return nil, nil, fault.Newf(fault.ErrInvalid, `%q cannot be registered: a name with "/" is for what a deployment offers`, name)
		}
		r, err := d.describe(node, name, true)
		if err != nil {
			return nil, nil, err
		}
		names = append(names, name)
		existing := s.named[name]
		if existing == nil {
			fresh = append(fresh, r)
		} else if number(r, serialOf(existing)); !proto.Equal(r, existing) {
			return nil, nil, fault.Newf(fault.ErrExists, "the inventory has another resource named %q: remove it first, or choose another name", name)
		}
	}
	if len(names) == 0 {
		return nil, nil, fault.Newf(fault.ErrInvalid, "there is no node template to register")
	}
	if len(fresh) == 0 {
		return nil, names, nil
	}
	return s.admit(fresh, d.types), names, nil
}

// Remove takes out a registered resource that nobody holds.
func (s *State) Remove(name string) (*inventoryv1.Change, error) {
	r := s.named[name]
	if r == nil && s.hosts[name] != nil {
		return nil, fault.Newf(fault.ErrRefused, `%q is an enrolled host: "tutti agent revoke" removes it, and "tutti agent drain" keeps new deployments off it`, name)
	}
	if r == nil {
		if near, ok := diag.Nearest(name, maps.Keys(s.named)); ok {
			return nil, fault.Newf(fault.ErrNotFound, "the inventory has no resource named %q; did you mean %q?", name, near)
		}
		return nil, fault.Newf(fault.ErrNotFound, "the inventory has no resource named %q", name)
	}
	if deployment := r.GetNode().GetOrigin().GetDeployment(); deployment != "" {
		return nil, fault.Newf(fault.ErrRefused, "%q is offered by the deployment %q, and goes when that is undeployed", name, deployment)
	}
	if holders := s.holdersOf(serialOf(r)); len(holders) > 0 {
		return nil, inUse(name, holders)
	}
	return &inventoryv1.Change{Removed: []uint64{serialOf(r)}}, nil
}

func inUse(name string, holders []string) error {
	which := "those"
	if len(holders) == 1 {
		which = "that"
	}
	return fault.Newf(fault.ErrRefused, "%q is in use by %s: undeploy %s first", name, deployments(holders), which)
}

// deployments names one or more in a message.
func deployments(names []string) string {
	var quoted []string
	for _, name := range names[:min(len(names), maxNamed)] {
		quoted = append(quoted, strconv.Quote(name))
	}
	if len(names) == 1 {
		return "the deployment " + quoted[0]
	}
	list := strings.Join(quoted, ", ")
	if rest := len(names) - len(quoted); rest > 0 {
		list += fmt.Sprintf(" and %d more", rest)
	}
	return "the deployments " + list
}
