package orchestrator

import (
	"context"

	"github.com/tutti-tosca/tutti/pkg/address"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
)

// AddPools makes pools known ahead of their agent, and returns all that are.
func (s *Service) AddPools(ctx context.Context, pools []string) ([]string, error) {
	if err := s.store.AddPools(ctx, pools); err != nil {
		return nil, err
	}
	return s.store.Pools(ctx)
}

// rememberPools notes the pools that an agent of every project serves. The orchestrator's own is always known.
func (s *Service) rememberPools(ctx context.Context, credits []*agentv1.Credit) error {
	var pools []string
	for _, credit := range credits {
		if pool := credit.GetQueue().GetPool(); pool != "" && pool != address.OrchestratorPool.Pool && pool != address.Providers.Pool {
			pools = append(pools, pool)
		}
	}
	if len(pools) == 0 {
		return nil
	}
	return s.store.AddPools(ctx, pools)
}
