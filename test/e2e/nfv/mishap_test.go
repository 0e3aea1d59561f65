//go:build e2e

package nfv_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

func TestMishapsOnAnExternalNetwork(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	c := s.client(2)
	c.upload(s.pack(map[string]string{"Scripts/hook.sh": obedientHook}))
	network := s.engine.Run("network", "create", "--label", "test="+s.engine.Name, s.engine.Name)
	g := s.watch(c.create())
	request := s.instantiation()
	request["extVirtualLinks"] = []object{{"id": "outside", "resourceId": network, "extCps": []object{{
		"cpdId": "service_cp", "cpConfig": object{"first": object{"cpProtocolData": []object{{"layerProtocol": "IP_OVER_ETHERNET"}}}},
	}}}}
	c.complete(g.id, "instantiate", request)

	// A graceful cancellation lets the running hook end, and starts nothing more.
	release := s.tell("hold-scale_start")
	occurrence := c.begin(g.id, "scale", scaleOut)
	harness.Eventually(t, "the hook to start", func() bool { return slices.Contains(g.hooks(), "scale_start") })
	c.do(http.MethodPost, occurrence+"/cancel", object{"cancelMode": "GRACEFUL"}).is(http.StatusAccepted)
	has(t, c.get(occurrence), "isCancelPending", "true")
	release()
	c.await(occurrence, "FAILED_TEMP")
	g.serves("worker_0")
	c.do(http.MethodPost, occurrence+"/retry", nil).is(http.StatusAccepted)
	c.await(occurrence, "COMPLETED")
	g.serves("worker_0", "worker_1")

	// A rollback builds again the worker that the scaling removed.
	mend := s.tell("fail-scale_end")
	occurrence = c.begin(g.id, "scale", object{"type": "SCALE_IN", "aspectId": "workers"})
	c.await(occurrence, "FAILED_TEMP")
	g.serves("worker_0")
	c.do(http.MethodPost, occurrence+"/rollback", nil).is(http.StatusAccepted)
	c.await(occurrence, "ROLLED_BACK")
	g.serves("worker_0", "worker_1")
	mend()

	// A new balancer is on the caller's network, and learns of the workers.
	g.Run("rm", "--force", g.machines()["balancer_0"])
	c.complete(g.id, "heal", object{"vnfcInstanceId": []string{"balancer_0"}})
	g.serves("worker_0", "worker_1")
	g.isDescribedBy(c)
	if on := g.Run("network", "inspect", "--format", "{{range $id, $_ := .Containers}}{{$id}}{{end}}", network); on != g.machines()["balancer_0"] {
		t.Errorf("the external network has %q, want the balancer alone", on)
	}

	// A stopped VNF can be terminated gracefully, and a last hook that fails can be retried.
	c.complete(g.id, "operate", object{"changeStateTo": "STOPPED"})
	mend = s.tell("fail-terminate_end")
	occurrence = c.begin(g.id, "terminate", object{"terminationType": "GRACEFUL"})
	c.await(occurrence, "FAILED_TEMP")
	mend()
	c.do(http.MethodPost, occurrence+"/retry", nil).is(http.StatusAccepted)
	c.await(occurrence, "COMPLETED")
	g.isGone()
	// This fails if the termination took the caller's network too.
	s.engine.Run("network", "rm", network)
}
