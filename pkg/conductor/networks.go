package conductor

import (
	"context"
	"maps"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/digest"
	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	processorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/processor/v1"
	"github.com/tutti-tosca/tutti/pkg/inventory"
	"github.com/tutti-tosca/tutti/pkg/normative"
)

// blankNetwork is completed for its types, which the providers' networks take.
const blankNetwork = `tosca_definitions_version: tosca_simple_yaml_1_3
topology_template: {node_templates: {network: {type: ` + normative.CloudNetwork + `}}}
`

// processWithNetworks is process, with the providers' networks in the inventory if the
// template seeks one. They are those of the account that compute names, or of every
// account if a filter names a provider. Those that are bound already stay as they were.
func (c *Conductor) processWithNetworks(ctx context.Context, project, compute string, pkg *modelv1.Package, request *processorv1.ProcessRequest,
) (*processorv1.ProcessResponse, *modelv1.Package, error) {
	if err := c.checkCompute(ctx, project, compute); err != nil {
		return nil, nil, err
	}
	request.NetworksUnlisted = true
	processed, pkg, err := c.process(ctx, pkg, request)
	if processed.GetSeeksNetworks() == nil {
		return processed, pkg, err
	}
	sources, err := c.accounts.Kinds(ctx, project)
	if err != nil {
		return nil, nil, err
	}
	if !processed.GetSeeksNetworks().GetByProvider() {
		maps.DeleteFunc(sources, func(name, _ string) bool { return name != compute })
	}
	networks := slices.Concat(inventory.NetworksIn(request.GetSequel().GetEarlier()), inventory.NetworksIn(request.GetStanding()))
	networks = slices.DeleteFunc(networks, func(n inventory.Network) bool { return sources[n.Account] == "" })
	snapshot := request.GetInventory()
	request.NetworksUnlisted = false
	among := func() (_ *processorv1.ProcessResponse, _ *modelv1.Package, err error) {
		if request.Inventory, err = c.withNetworks(ctx, snapshot, networks); err != nil {
			return nil, nil, err
		}
		return c.process(ctx, pkg, request)
	}
	// A change that chooses nothing new has no need of the cloud.
	if len(networks) > 0 && request.GetStanding() != nil {
		if processed, pkg, err := among(); err != nil || choosesAsBefore(processed.GetModel(), request.GetStanding()) {
			return processed, pkg, err
		}
	}
	listed, err := c.listNetworks(ctx, project, slices.Sorted(maps.Keys(sources)))
	if err != nil {
		return nil, nil, err
	}
	networks = append(networks, listed...)
	return among()
}

// choosesAsBefore reports whether each node and relationship of a model stands, with the same origin or target.
func choosesAsBefore(model, standing *modelv1.Model) bool {
	serials, targets := map[string]uint64{}, map[string]string{}
	for _, node := range standing.GetNodes() {
		serials[node.GetId()] = node.GetOrigin().GetSerial()
	}
	for _, r := range standing.GetRelationships() {
		targets[r.GetId()] = r.GetTarget()
	}
	return model != nil &&
		!slices.ContainsFunc(model.GetRelationships(), func(r *modelv1.Relationship) bool { return targets[r.GetId()] != r.GetTarget() }) &&
		!slices.ContainsFunc(model.GetNodes(), func(node *modelv1.Node) bool {
			serial, stands := serials[node.GetId()]
			return !stands || serial != node.GetOrigin().GetSerial()
		})
}

func (c *Conductor) listNetworks(ctx context.Context, project string, accounts []string) (networks []inventory.Network, err error) {
	for _, name := range accounts {
		o, err := c.accounts.Open(ctx, project, name)
		if err != nil {
			return nil, err
		}
		listed, err := o.Networks(ctx)
		if err != nil {
			return nil, err
		}
		for _, network := range listed {
			networks = append(networks, inventory.Network{Account: name, Network: network})
		}
	}
	return networks, nil
}

func (c *Conductor) withNetworks(ctx context.Context, snapshot *inventoryv1.Inventory, networks []inventory.Network) (*inventoryv1.Inventory, error) {
	if len(networks) == 0 {
		return snapshot, nil
	}
	text := []byte(blankNetwork)
	file := &modelv1.File{Path: "network.yaml", Digest: digest.Of(text), Size: uint64(len(text)), Definition: true, Content: text}
	processed, err := c.processor.Process(ctx, &processorv1.ProcessRequest{Package: &modelv1.Package{Entry: file.GetPath(), Files: []*modelv1.File{file}}})
	if err != nil {
		return nil, err
	}
	if processed.GetModel() == nil {
		return nil, explain(processed.GetDiagnostics())
	}
	return inventory.WithNetworks(snapshot, asDescribed(processed.GetModel()), networks)
}
