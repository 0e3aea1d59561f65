//go:build e2e

// Package store_test is about keeping what Tutti knows: backups, full disks, stores
// of earlier versions, and the event stream.
package store_test

import "github.com/tutti-tosca/tutti/test/harness"

// The scripts of testdata/chain.txtar, in their order.
var (
	up   = []string{"db/create", "db/start", "api/create"}
	down = []string{"api/delete", "db/stop", "db/delete"}
)

// chain puts testdata/chain.txtar in a folder of the sandbox, and instruments it.
func chain(s *harness.Sandbox, folder string) *harness.Recorder {
	s.Unpack("testdata/chain.txtar", folder)
	return s.Record(folder)
}
