package view

import (
	"strings"

	catalogv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/catalog/v1"
)

// CatalogEntry says what an entry is good for.
func (s *Screen) CatalogEntry(entry *catalogv1.Entry) {
	s.Sayf("%s is in the catalog, and can stand in for %s.", entry.GetName(), strings.Join(entry.GetNodeTypes(), ", "))
}

// Catalog prints a table of entries.
func (s *Screen) Catalog(entries []*catalogv1.Entry) {
	rows := [][]cell{heading("NAME", "STANDS IN FOR", "ADDED")}
	for _, entry := range entries {
		rows = append(rows, []cell{
			{plain, entry.GetName()},
			{plain, strings.Join(entry.GetNodeTypes(), ", ")},
			{plain, ago(entry.GetAdded())},
		})
	}
	s.table(rows)
}
