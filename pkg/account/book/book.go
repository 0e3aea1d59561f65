// Package book keeps each project's accounts with providers in the store, and opens them for calls.
package book

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/account"
	"github.com/tutti-tosca/tutti/pkg/fault"
	accountv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/account/v1"
	"github.com/tutti-tosca/tutti/pkg/store"
)

// Book is safe for concurrent use.
type Book struct {
	store    *store.Store
	embedded bool
}

// New returns the book in a store, or with none an empty one. In an embedded home,
// each project has a docker account without adding one.
func New(s *store.Store, embedded bool) *Book { return &Book{s, embedded} }

func (b *Book) table() store.Table[*accountv1.StoredAccount] {
	return store.TableOf[*accountv1.StoredAccount](b.store, "accounts")
}

// List returns a project's accounts, by name.
func (b *Book) List(ctx context.Context, project string) ([]*accountv1.Account, error) {
	if b.store == nil {
		return nil, nil
	}
	rows, err := b.table().List(ctx, project)
	accounts := make([]*accountv1.Account, len(rows))
	for i, row := range rows {
		accounts[i] = row.GetAccount()
	}
	slices.SortFunc(accounts, func(a, b *accountv1.Account) int { return strings.Compare(a.GetName(), b.GetName()) })
	return accounts, err
}

// Kinds returns the types of a project's accounts, by name.
func (b *Book) Kinds(ctx context.Context, project string) (map[string]string, error) {
	accounts, err := b.List(ctx, project)
	types := map[string]string{}
	if b.embedded {
		types[account.Docker] = account.Docker
	}
	for _, a := range accounts {
		types[a.GetName()] = a.GetType()
	}
	return types, err
}

func (b *Book) missing(ctx context.Context, project, name string) error {
	accounts, err := b.List(ctx, project)
	if err != nil {
		return err
	}
	_, err = account.Find(accounts, name)
	return cmp.Or(err, fault.Newf(fault.ErrUnavailable, "the provider %q is being added", name))
}
