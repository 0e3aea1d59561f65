package console

import (
	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

func loadDeployments(v *visit) (any, error) {
	return v.Orchestrator.List(v.Context(), &orchestratorv1.ListRequest{Project: v.Project})
}

func loadAgents(v *visit) (any, error) {
	return v.Fleet.ListAgents(v.Context(), &fleetv1.ListAgentsRequest{Project: v.Project})
}

func loadInventory(v *visit) (any, error) {
	return v.Orchestrator.ListResources(v.Context(), &orchestratorv1.ListResourcesRequest{Project: v.Project})
}
