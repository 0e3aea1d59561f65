package orchestrator

import "context"

// ListHost puts a host in a project's inventory, as enrolling its agent would.
func (s *Service) ListHost(ctx context.Context, project, name string) error {
	return s.putHost(ctx, project, name, nil, nil)
}
