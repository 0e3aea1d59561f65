//go:build e2e

package nfv_test

import (
	"net/http"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type refusal struct {
	method, path string
	body         any
	status       int
}

// refuses checks each status, and that the instances and the occurrences are afterwards as they were.
// The client checks that each reply is ProblemDetails.
func (c *client) refuses(refusals []refusal) {
	c.t.Helper()
	everything := func() [][]object {
		return [][]object{
			c.do(http.MethodGet, c.lcm+"/vnf_instances?all_fields", nil).is(http.StatusOK).list(),
			c.do(http.MethodGet, c.lcm+"/vnf_lcm_op_occs?all_fields", nil).is(http.StatusOK).list(),
		}
	}
	before := everything()
	for _, refusal := range refusals {
		if r := c.do(refusal.method, refusal.path, refusal.body); r.status != refusal.status {
			c.t.Errorf("%s with %v gave %d, want %d: %s", r.request, refusal.body, r.status, refusal.status, r.body)
		}
	}
	if difference := cmp.Diff(before, everything()); difference != "" {
		c.t.Errorf("refused requests changed this:\n%s", difference)
	}
}

func TestRefusedRequestsChangeNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	c := s.client(2)
	c.upload(s.pack(nil))
	idle, g := s.watch(c.create()), s.watch(c.create())
	done := text(c.complete(g.id, "instantiate", s.instantiation()), "id")
	before := g.machines()

	const post = http.MethodPost
	for _, major := range []int{1, 2} {
		t.Logf("under v%d", major)
		c := s.client(major)
		instances, occurrences := c.lcm+"/vnf_instances", c.lcm+"/vnf_lcm_op_occs"
		empty, live := c.instance(idle.id), c.instance(g.id)
		c.refuses([]refusal{
			{post, instances, `{"vnfdId":`, 400},
			{post, instances, object{}, 422},
			{post, instances, object{"vnfdId": 7}, 422},
			{post, instances, object{"vnfdId": "unknown"}, 422},
			{http.MethodPut, instances, object{}, 405},
			{http.MethodGet, instances + "?filter=(near,id,1)", nil, 400},
			{post, empty + "/instantiate", object{}, 422},
			{post, empty + "/instantiate", object{"flavourId": "unknown"}, 422},
			{post, empty + "/instantiate", object{"flavourId": "small", "instantiationLevelId": "unknown"}, 422},
			{post, live + "/scale", object{"type": "SCALE_UP", "aspectId": "workers"}, 422},
			{post, live + "/scale", object{"type": "SCALE_OUT", "aspectId": "unknown"}, 422},
			{post, live + "/scale", object{"type": "SCALE_IN", "aspectId": "workers"}, 422},
			{post, live + "/heal", object{"vnfcInstanceId": []string{"unknown"}}, 422},
			{post, live + "/terminate", object{}, 422},

			{http.MethodGet, instances + "/unknown", nil, 404},
			{http.MethodDelete, instances + "/unknown", nil, 404},
			{post, instances + "/unknown/instantiate", s.instantiation(), 404},
			{http.MethodGet, occurrences + "/unknown", nil, 404},
			{post, occurrences + "/unknown/retry", nil, 404},

			{post, empty + "/scale", scaleOut, 409},
			{post, empty + "/heal", object{}, 409},
			{post, empty + "/operate", object{"changeStateTo": "STOPPED"}, 409},
			{post, empty + "/terminate", forceful, 409},
			{post, live + "/instantiate", s.instantiation(), 409},
			{http.MethodDelete, live, nil, 409},
			{post, occurrences + "/" + done + "/retry", nil, 409},
			{post, occurrences + "/" + done + "/rollback", nil, 409},
			{post, occurrences + "/" + done + "/fail", nil, 409},
			{post, occurrences + "/" + done + "/cancel", object{"cancelMode": "GRACEFUL"}, 409},
		})
		c.header.Del("Authorization")
		c.do(post, live+"/terminate", forceful).is(http.StatusUnauthorized)
	}

	idle.isGone()
	g.serves("worker_0")
	g.kept(before, "balancer_0", "worker_0")
	g.ranHooksOf("instantiate")
	c.complete(g.id, "terminate", forceful)
}
