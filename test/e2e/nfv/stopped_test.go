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

func TestMachinesKeepTheirAddressesInWhateverOrderTheyStart(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	c := s.client(2)
	c.upload(s.pack(nil))
	g := s.watch(c.create())
	c.complete(g.id, "instantiate", s.instantiation())
	c.complete(g.id, "scale", object{"type": "SCALE_OUT", "aspectId": "workers"})
	machines := g.machines()
	address := func(name string) string {
		return g.Run("inspect", "--format", "{{range .NetworkSettings.Networks}}{{.IPAddress}} {{end}}", machines[name])
	}
	first, second := address("worker_0"), address("worker_1")

	c.complete(g.id, "operate", object{"changeStateTo": "STOPPED", "stopType": "GRACEFUL"})
	g.Run("start", machines["worker_1"])
	c.complete(g.id, "operate", object{"changeStateTo": "STARTED"})
	if address("worker_0") != first || address("worker_1") != second {
		t.Errorf("the workers had %s and %s, and have %s and %s", first, second, address("worker_0"), address("worker_1"))
	}
	g.serves("worker_0", "worker_1")
	c.complete(g.id, "terminate", forceful)
	g.isGone()
}
