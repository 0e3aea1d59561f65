package store

import (
	"context"

	"github.com/tutti-tosca/tutti/pkg/address"
)

// ActiveIn lists a project's deployments that may have work.
func (s *Store) ActiveIn(ctx context.Context, project string) ([]address.Deployment, error) {
	return s.deploymentsIn(ctx, nameOf(s.active), activePrefix+address.Token(project)+".*")
}
