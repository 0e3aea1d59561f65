package store

import (
	"context"
	"errors"
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

const poolsSubject = "tutti.pools"

// Pools returns the pools that agents have ever served, in order.
func (s *Store) Pools(ctx context.Context) ([]string, error) {
	names, _, err := s.readPools(ctx)
	return names, err
}

// AddPools remembers pools. It writes only if one of them is new.
func (s *Store) AddPools(ctx context.Context, pools []string) error {
	for {
		known, sequence, err := s.readPools(ctx)
		if err != nil {
			return err
		}
		all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(known, pools))))
		if len(all) == len(known) {
			return nil
		}
		data, err := s.Pack(ctx, poolsSubject, &modelv1.Pools{Names: all})
		if err != nil {
			return err
		}
		if _, err := s.publishAfter(ctx, poolsSubject, sequence, data); !errors.Is(err, ErrConflict) {
			return err
		}
	}
}

func (s *Store) readPools(ctx context.Context) ([]string, uint64, error) {
	message, err := s.current(ctx, s.pools, poolsSubject)
	if message == nil {
		return nil, 0, err
	}
	pools := &modelv1.Pools{}
	err = s.Unpack(ctx, poolsSubject, message.Data, pools)
	return pools.GetNames(), message.Sequence, err
}
