package conductor

import (
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/engine"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	processorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/processor/v1"
	"github.com/tutti-tosca/tutti/pkg/inventory"
	"github.com/tutti-tosca/tutti/pkg/source"
)

// AddResources registers all of a template's nodes, or none.
func (c *Conductor) AddResources(ctx context.Context, request *orchestratorv1.AddResourcesRequest) (*orchestratorv1.AddResourcesResponse, error) {
	project, err := address.ParseProject(request.GetProject())
	if err != nil {
		return nil, err
	}
	if err := source.Check(request.GetPackage()); err != nil {
		return nil, err
	}
	processed, err := c.processor.Process(ctx, &processorv1.ProcessRequest{
		Package: source.Definitions(request.GetPackage()), Inputs: request.GetInputs(), Inventory: &inventoryv1.Inventory{}, Existing: true,
	})
	response, model := &orchestratorv1.AddResourcesResponse{Diagnostics: processed.GetDiagnostics()}, processed.GetModel()
	if model == nil {
		return response, err
	}
	described := asDescribed(model)
	return response, c.replica.Ledger().Commit(ctx, project, func(state *inventory.State) (change *inventoryv1.Change, err error) {
		change, response.Names, err = state.Register(described)
		return change, err
	})
}

// asDescribed is for a model of which nothing ever runs, so the attributes keep the values that they start with.
func asDescribed(model *modelv1.Model) inventory.Source {
	return inventory.Source{Model: model, Read: engine.Restore(&enginev1.Snapshot{}, engine.Documents{Model: model}).Reader()}
}

// ListResources tells of capacity and use, and of no other value.
func (c *Conductor) ListResources(ctx context.Context, request *orchestratorv1.ListResourcesRequest) (*orchestratorv1.ListResourcesResponse, error) {
	project, err := c.reclaimed(ctx, request.GetProject())
	if err != nil {
		return nil, err
	}
	response := &orchestratorv1.ListResourcesResponse{}
	return response, c.replica.Ledger().Read(ctx, project, func(state *inventory.State) { response.Resources = state.List() })
}

// RemoveResource is refused while a deployment holds the resource.
func (c *Conductor) RemoveResource(ctx context.Context, request *orchestratorv1.RemoveResourceRequest) (*orchestratorv1.RemoveResourceResponse, error) {
	project, err := c.reclaimed(ctx, request.GetProject())
	if err != nil {
		return nil, err
	}
	return &orchestratorv1.RemoveResourceResponse{}, c.replica.Ledger().Commit(ctx, project, func(state *inventory.State) (*inventoryv1.Change, error) {
		return state.Remove(request.GetName())
	})
}

// untilReserved makes an attempt against a snapshot of the inventory, and again
// for as long as others take what it chose. Each failure is another's progress.
func (c *Conductor) untilReserved(ctx context.Context, project, uid string, attempt func(*inventoryv1.Inventory) error) error {
	for previous := (*inventoryv1.Inventory)(nil); ; {
		snapshot, err := c.inventoryOf(ctx, project, uid)
		if err != nil {
			return err
		}
		// Nobody came between the choice and its refusal, so it can never fit.
		if previous != nil && snapshot.GetVersion() == previous.GetVersion() {
			return inventory.ErrTaken
		}
		if err := attempt(snapshot); !errors.Is(err, inventory.ErrTaken) {
			return err
		}
		previous = snapshot
	}
}

// inventoryOf returns what a deployment is completed against. The uid may be empty.
func (c *Conductor) inventoryOf(ctx context.Context, project, uid string) (*inventoryv1.Inventory, error) {
	project, err := c.reclaimed(ctx, project)
	if err != nil {
		return nil, err
	}
	snapshot, err := c.replica.Ledger().Snapshot(ctx, project, uid)
	if err != nil {
		return nil, err
	}
	return snapshot, c.markDisconnected(ctx, project, snapshot.GetHosts())
}

// reclaimed checks a project's name, and frees what crashes have left reserved in it.
func (c *Conductor) reclaimed(ctx context.Context, requested string) (string, error) {
	project, err := address.ParseProject(requested)
	if err != nil {
		return "", err
	}
	return project, c.replica.Ledger().Reclaim(ctx, project, time.Now())
}

// markDisconnected replaces the hosts whose agents are away with copies that say so.
func (c *Conductor) markDisconnected(ctx context.Context, project string, hosts []*inventoryv1.Host) error {
	if len(hosts) == 0 {
		return nil
	}
	agents, err := c.fleet.List(ctx, project, nil)
	away := map[string]bool{}
	for _, agent := range agents {
		away[agent.GetName()] = !agent.GetConnected()
	}
	for i, host := range hosts {
		if away[host.GetName()] {
			hosts[i] = proto.CloneOf(host)
			hosts[i].Disconnected = true
		}
	}
	return err
}
