package orchestrator

import (
	"context"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/access"
	accessv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/access/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

// ListProjects tells nobody of a project that is not theirs.
func (s *Service) ListProjects(ctx context.Context, _ *orchestratorv1.ListProjectsRequest) (*orchestratorv1.ListProjectsResponse, error) {
	projects, err := s.store.Projects(ctx)
	return &orchestratorv1.ListProjectsResponse{Projects: slices.DeleteFunc(projects, func(project string) bool {
		return access.Allow(access.Caller(ctx), accessv1.Role_ROLE_VIEWER, project) != nil
	})}, err
}
