package store

import (
	"context"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/address"
)

// Projects lists, in order, those that have the log of a deployment or of an inventory.
func (s *Store) Projects(ctx context.Context) ([]string, error) {
	logs, err := s.Logs(ctx)
	if err != nil {
		return nil, err
	}
	var projects []string
	for _, log := range logs {
		// After the shard comes the project, with or without a name.
		tokens := strings.Split(strings.TrimPrefix(log.subject, logsPrefix), ".")
		name, err := address.DeploymentIn(tokens[1] + ".")
		if err != nil {
			return nil, err
		}
		projects = append(projects, name.Project)
	}
	slices.Sort(projects)
	return slices.Compact(projects), nil
}
