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

// deploymentsPage also tells how an undeploy goes, for the user whom it has led here.
type deploymentsPage struct {
	list[*modelv1.Summary]
	// Undeployed is that deployment's name, and Remains is what is left of it, if anything.
	Undeployed string
	Remains    *modelv1.Summary
}

func loadDeployments(v *visit) (any, error) {
	response, err := v.Orchestrator.List(v.Context(), &orchestratorv1.ListRequest{Project: v.Project})
	return deploymentsPageOf(response.GetDeployments(), v.URL.Query()), err
}

func deploymentsPageOf(deployments []*modelv1.Summary, query url.Values) (p deploymentsPage) {
	name := query.Get("undeploy")
	switch at := slices.IndexFunc(deployments, func(s *modelv1.Summary) bool { return s.GetName().GetName() == name }); {
	case at < 0:
		p.Undeployed = name
	case deployments[at].GetWorkflow() == modelv1.Workflow_WORKFLOW_UNDEPLOY: // Otherwise it has been deployed anew.
		p.Undeployed, p.Remains = name, deployments[at]
	}
	p.list = listOf(deployments, query, func(s *modelv1.Summary) []string {
		return []string{s.GetName().GetName(), export.Name(s.GetState())}
	})
	return p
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
