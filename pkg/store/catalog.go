package store

import (
	"context"

	"github.com/tutti-tosca/tutti/pkg/address"
	catalogv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/catalog/v1"
)

const catalogPrefix = "tutti.catalog."

func (s *Store) catalogOf(project string) document[*catalogv1.Catalog] {
	return document[*catalogv1.Catalog]{s, s.catalogs, catalogPrefix + address.Token(project)}
}

// Catalog returns a project's catalog. The packages of its entries are blobs.
func (s *Store) Catalog(ctx context.Context, project string) (*catalogv1.Catalog, error) {
	catalog, _, err := s.catalogOf(project).read(ctx)
	return catalog, err
}

// ChangeCatalog stores what change makes of a project's catalog. It calls change
// again whenever another writer has come first.
func (s *Store) ChangeCatalog(ctx context.Context, project string, change func(*catalogv1.Catalog) error) error {
	return s.catalogOf(project).change(ctx, change)
}
