//go:build e2e

package nfv_test

import (
	"net/http"
	"testing"
)

func TestAStoppedVNFIsRolledBackAndTerminated(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	c := s.client(2)
	c.upload(s.pack(map[string]string{"Scripts/hook.sh": obedientHook}))
	g := s.watch(c.create())
	c.complete(g.id, "instantiate", s.instantiation())
	s.Tutti("undeploy", "vnf-"+g.id, "--yes").Exits(1)

	stopped, mend := object{"changeStateTo": "STOPPED", "stopType": "GRACEFUL"}, s.tell("fail-operate_end")
	occurrence := c.begin(g.id, "operate", stopped)
	c.await(occurrence, "FAILED_TEMP")
	c.do(http.MethodPost, occurrence+"/rollback", nil).is(http.StatusAccepted)
	c.await(occurrence, "ROLLED_BACK")
	g.serves("worker_0")
	mend()

	// The balancer's remove_target needs its machine, and a graceful termination skips nothing.
	c.complete(g.id, "operate", stopped)
	c.complete(g.id, "terminate", object{"terminationType": "GRACEFUL"})
	g.isGone()
}
