package store

import (
	"context"
	"errors"

	"github.com/tutti-tosca/tutti/pkg/address"
	catalogv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/catalog/v1"
)

const catalogPrefix = "tutti.catalog."

// Catalog returns a project's catalog. The packages of its entries are blobs.
func (s *Store) Catalog(ctx context.Context, project string) (*catalogv1.Catalog, error) {
	catalog, _, err := s.readCatalog(ctx, catalogPrefix+address.Token(project))
	return catalog, err
}

// ChangeCatalog stores what change makes of a project's catalog. It calls change
// again whenever another writer has come first.
func (s *Store) ChangeCatalog(ctx context.Context, project string, change func(*catalogv1.Catalog) error) error {
	subject := catalogPrefix + address.Token(project)
	for {
		catalog, sequence, err := s.readCatalog(ctx, subject)
		if err != nil {
			return err
		}
		if err := change(catalog); err != nil {
			return err
		}
		data, err := s.Pack(ctx, subject, catalog)
		if err != nil {
			return err
		}
		if _, err := s.publishAfter(ctx, subject, sequence, data); !errors.Is(err, ErrConflict) {
			return err
		}
	}
}

func (s *Store) readCatalog(ctx context.Context, subject string) (*catalogv1.Catalog, uint64, error) {
	catalog := &catalogv1.Catalog{}
	message, err := s.current(ctx, s.catalogs, subject)
	if message == nil {
		return catalog, 0, err
	}
	return catalog, message.Sequence, s.Unpack(ctx, subject, message.Data, catalog)
}
