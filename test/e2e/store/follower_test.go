//go:build e2e

package store_test

import (
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

func TestAFollowerTakesOverFromItsHost(t *testing.T) {
	s := harness.New(t)
	r := chain(s, "shop")
	release := r.Hold("db/create")
	host := s.Start("tutti", "deploy", "shop", "--name", "first")
	host.Await("db_0:Standard.create")
	follower := s.Start("tutti", "events")
	follower.Await("Following events")

	release()
	follower.Await("Following events again")
	host.Wait().Exits(0)
	s.Tutti("undeploy", "first").Exits(0)
	follower.Await("first: undeploy succeeded")
}
