//go:build e2e

package nfv_test

import (
	"net/http"
	"testing"
)

func TestLevelsStatesFlavoursAndInformation(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	c := s.client(2)
	c.upload(s.pack(nil))
	g := s.watch(c.create())
	instance := func() object { return c.get(c.instance(g.id)) }
	c.complete(g.id, "instantiate", s.instantiation())

	affected(t, c.complete(g.id, "scale_to_level", object{"instantiationLevelId": "busy"}), "worker_1 worker_2", "ADDED ADDED")
	g.serves("worker_0", "worker_1", "worker_2")
	has(t, instance(), "instantiatedVnfInfo/scaleStatus/scaleLevel", "2")
	c.do(http.MethodPost, c.instance(g.id)+"/scale", scaleOut).is(http.StatusUnprocessableEntity)

	affected(t, c.complete(g.id, "scale", object{"type": "SCALE_IN", "aspectId": "workers", "numberOfSteps": 2}), "worker_1 worker_2", "REMOVED REMOVED")
	g.serves("worker_0")

	before := g.machines()
	c.complete(g.id, "operate", object{"changeStateTo": "STOPPED", "stopType": "GRACEFUL"})
	has(t, instance(), "instantiatedVnfInfo/vnfState", "STOPPED")
	if running := g.machines(); len(running) > 0 {
		t.Errorf("the VNF is stopped, and these run: %v", running)
	}
	c.complete(g.id, "operate", object{"changeStateTo": "STARTED"})
	g.serves("worker_0")
	g.kept(before, "balancer_0", "worker_0")
	g.isDescribedBy(c)

	modification := c.do(http.MethodPatch, c.instance(g.id), object{"vnfInstanceName": "renamed"}).is(http.StatusAccepted)
	has(t, c.await(modification.header.Get("Location"), "COMPLETED"), "changedInfo/vnfInstanceName", "renamed")
	has(t, instance(), "vnfInstanceName", "renamed")

	// A configurable property reaches the running workers, unless it would take new machines.
	configure := func(name, text string) reply {
		return c.do(http.MethodPatch, c.instance(g.id), object{"vnfConfigurableProperties": object{name: text}})
	}
	configure("image", "another").is(http.StatusUnprocessableEntity)
	for _, greeting := range []string{"Hi", "Hello"} {
		c.await(configure("greeting", greeting).is(http.StatusAccepted).header.Get("Location"), "COMPLETED")
		if answer := ask(text(instance(), externalAddress)); answer != greeting+" from worker_0" {
			t.Errorf("with the greeting %q, the answer is %q", greeting, answer)
		}
	}
	g.kept(before, "balancer_0", "worker_0")

	c.complete(g.id, "change_flavour", object{"newFlavourId": "large"})
	g.serves("worker_0", "worker_1")
	g.isDescribedBy(c)
	has(t, instance(), "instantiatedVnfInfo/flavourId", "large")

	c.complete(g.id, "terminate", forceful)
	g.isGone()
	has(t, instance(), "instantiationState", "NOT_INSTANTIATED")
	g.ranHooksOf("instantiate", "scale_to_level", "scale", "operate", "operate",
		"modify_information", "modify_information", "modify_information", "change_flavour", "terminate")
}
