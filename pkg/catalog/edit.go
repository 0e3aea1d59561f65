package catalog

import (
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/fault"
	catalogv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/catalog/v1"
)

// Add puts an entry in a catalog, and returns it as the catalog has it. To add
// the same package under the same name again changes nothing.
func Add(catalog *catalogv1.Catalog, entry *catalogv1.Entry) (*catalogv1.Entry, error) {
	switch at, found := find(catalog, entry.GetName()); {
	case found && catalog.GetEntries()[at].GetPackage() == entry.GetPackage():
		return catalog.GetEntries()[at], nil
	case found:
		return nil, fault.Newf(fault.ErrExists, "the catalog has another entry named %q: remove it, or choose another name", entry.GetName())
	case len(catalog.GetEntries()) >= MaxEntries:
		return nil, fault.Newf(fault.ErrRefused, "a catalog has at most %d entries", MaxEntries)
	default:
		catalog.Entries = slices.Insert(catalog.GetEntries(), at, entry)
		return entry, nil
	}
}

// Remove takes an entry out of a catalog.
func Remove(catalog *catalogv1.Catalog, name string) error {
	at, found := find(catalog, name)
	if !found {
		return NotFound(name)
	}
	catalog.Entries = slices.Delete(catalog.GetEntries(), at, at+1)
	return nil
}

// NotFound is the error for a name that a catalog lacks.
func NotFound(name string) error {
	return fault.Newf(fault.ErrNotFound, "the catalog has no entry named %q", name)
}

func find(catalog *catalogv1.Catalog, name string) (at int, found bool) {
	return slices.BinarySearchFunc(catalog.GetEntries(), name, func(entry *catalogv1.Entry, name string) int {
		return strings.Compare(entry.GetName(), name)
	})
}
