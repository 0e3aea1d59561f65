package orchestrator

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/address"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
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

// withPools returns a copy of the options that also has the pools and the accounts that a project knows.
func (s *Service) withPools(ctx context.Context, project string, options *modelv1.PlanOptions) (*modelv1.PlanOptions, error) {
	options, err := s.withAccounts(ctx, project, options)
	if err != nil || s.store == nil {
		return options, err
	}
	pools, err := s.store.Pools(ctx)
	if err != nil {
		return nil, err
	}
	own, err := s.fleet.Pools(ctx, project)
	all := &modelv1.PlanOptions{Pools: append(pools, own...)}
	proto.Merge(all, options)
	return all, err
}
