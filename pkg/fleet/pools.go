package fleet

import (
	"context"
	"errors"
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// poolsRow is the name of each project's one row.
const poolsRow = "all"

// Pools returns, in order, the pools in which a project's agents have ever enrolled.
func (r *Registry) Pools(ctx context.Context, project string) ([]string, error) {
	pools, err := r.pools.Get(ctx, project, poolsRow)
	return pools.GetNames(), err
}

func (r *Registry) addPools(ctx context.Context, project string, names []string) error {
	err := r.pools.Change(ctx, project, poolsRow, func(known *modelv1.Pools) (*modelv1.Pools, error) {
		all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(known.GetNames(), names))))
		if len(all) == len(known.GetNames()) {
			return nil, errUnchanged
		}
		return &modelv1.Pools{Names: all}, nil
	})
	if errors.Is(err, errUnchanged) {
		return nil
	}
	return err
}
