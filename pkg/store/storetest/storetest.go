// Package storetest gives tests a real store.
package storetest

import (
	"path/filepath"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/store"
)

// Open returns an empty store, and the embedded server that holds it until the test ends.
func Open(tb testing.TB) (*store.Store, *store.Embedded) {
	tb.Helper()
	dir := tb.TempDir()
	server, err := store.StartEmbedded(filepath.Join(dir, "data"))
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(server.Close)
	s, err := store.Open(tb.Context(), server.Conn(), filepath.Join(dir, "key"))
	if err != nil {
		tb.Fatal(err)
	}
	return s, server
}
