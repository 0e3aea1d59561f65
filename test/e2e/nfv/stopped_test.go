//go:build e2e

package nfv_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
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

func TestAVNFThatWillNotLeaveServiceIsStoppedAndTerminated(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	c := s.client(2)
	// The script hangs if its machine has a file that says so.
	stop := strings.Replace(harness.Read(t, harness.Path(t, "examples/vnf/Scripts/stop.sh")), "\nif ", "\n[[ ! -e /hang ]] || { rm /hang; sleep infinity; }\nif ", 1)
	c.upload(s.pack(map[string]string{"Scripts/stop.sh": stop}))
	g := s.watch(c.create())
	c.complete(g.id, "instantiate", s.instantiation())
	worker := g.machines()["worker_0"]

	g.Run("exec", worker, "touch", "/hang")
	c.complete(g.id, "operate", object{"changeStateTo": "STOPPED", "stopType": "FORCEFUL"})
	if running := g.machines(); len(running) > 0 {
		t.Errorf("the VNF is stopped, and these run: %v", running)
	}
	g.Run("start", worker)
	g.Run("exec", worker, "rm", "/hang") // This fails if the script has begun.
	c.complete(g.id, "operate", object{"changeStateTo": "STARTED"})
	g.serves("worker_0")

	g.Run("exec", worker, "touch", "/hang")
	c.complete(g.id, "terminate", object{"terminationType": "GRACEFUL", "gracefulTerminationTimeout": 3})
	g.isGone()
}
