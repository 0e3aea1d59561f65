package store

import (
	"context"
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

const poolsSubject = "tutti.pools"

func (s *Store) knownPools() document[*modelv1.Pools] {
	return document[*modelv1.Pools]{s, s.pools, poolsSubject}
}

// Pools returns the pools that the embedded agent has ever served, in order.
func (s *Store) Pools(ctx context.Context) ([]string, error) {
	pools, _, err := s.knownPools().read(ctx)
	return pools.GetNames(), err
}

// AddPools remembers pools. It writes only if one of them is new.
func (s *Store) AddPools(ctx context.Context, names []string) error {
	return s.knownPools().change(ctx, func(pools *modelv1.Pools) error {
		pools.Names = slices.Compact(slices.Sorted(slices.Values(slices.Concat(pools.GetNames(), names))))
		return nil
	})
}
