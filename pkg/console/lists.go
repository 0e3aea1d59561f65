package console

import (
	"net/url"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/export"
	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

// list is the rows of a table that the filter finds.
type list[T any] struct {
	paged[T]
	Total, Matches int
}

// listOf is given the texts that a row is found by.
func listOf[T any](rows []T, query url.Values, texts func(T) []string) list[T] {
	total, sought := len(rows), searchOf(query)
	rows = slices.DeleteFunc(rows, func(row T) bool { return !sought.finds(texts(row)...) })
	return list[T]{pageOf(rows, pageSize, query), total, len(rows)}
}

func loadDeployments(v *visit) (any, error) {
	response, err := v.Orchestrator.List(v.Context(), &orchestratorv1.ListRequest{Project: v.Project})
	return listOf(response.GetDeployments(), v.URL.Query(), func(s *modelv1.Summary) []string {
		return []string{s.GetName().GetName(), export.Name(s.GetState())}
	}), err
}

func loadAgents(v *visit) (any, error) {
	response, err := v.Fleet.ListAgents(v.Context(), &fleetv1.ListAgentsRequest{Project: v.Project})
	return listOf(response.GetAgents(), v.URL.Query(), func(a *fleetv1.AgentStatus) []string {
		return []string{a.GetName(), export.Name(a.GetState())}
	}), err
}

func loadInventory(v *visit) (any, error) {
	response, err := v.Orchestrator.ListResources(v.Context(), &orchestratorv1.ListResourcesRequest{Project: v.Project})
	return listOf(response.GetResources(), v.URL.Query(), func(e *inventoryv1.Entry) []string {
		return append([]string{e.GetName(), e.GetType()}, e.GetHolders()...)
	}), err
}

// loadProjects adds the present one, which may be empty so far.
func loadProjects(v *visit) (any, error) {
	response, err := v.Orchestrator.ListProjects(v.Context(), &orchestratorv1.ListProjectsRequest{})
	projects := append(response.GetProjects(), v.Project)
	slices.Sort(projects)
	return slices.Compact(projects), err
}
