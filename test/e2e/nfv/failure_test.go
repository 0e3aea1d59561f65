//go:build e2e

package nfv_test

import (
	"net/http"
	"os"
	"slices"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

var (
	scaleOut = object{"type": "SCALE_OUT", "aspectId": "workers"}
	forceful = object{"terminationType": "FORCEFUL"}
)

// obedientHook fails, or hangs, while the sandbox has a file that says so.
const obedientHook = `echo "$event" >>"$HOME/$DEPLOYMENT_ID.journal"
while [[ -e $HOME/hold-$event ]]; do sleep 0.05; done
[[ ! -e $HOME/fail-$event ]]
`

// tell makes such a file, until undo is called.
func (s *site) tell(order string) (undo func()) {
	path := s.Write(order, nil)
	return func() { harness.Check(s.t, os.Remove(path)) }
}

func TestRetryRollbackFailAndCancel(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	c := s.client(1)
	c.upload(s.pack(map[string]string{"Scripts/hook.sh": obedientHook}))
	g := s.watch(c.create())
	level := func(want string) {
		t.Helper()
		has(t, c.get(c.instance(g.id)), "instantiatedVnfInfo/scaleStatus/scaleLevel", want)
	}

	// A rolled-back instantiation leaves nothing.
	mend := s.tell("fail-instantiate_end")
	occurrence := c.begin(g.id, "instantiate", s.instantiation())
	c.await(occurrence, "FAILED_TEMP")
	c.do(http.MethodPost, occurrence+"/rollback", nil).is(http.StatusAccepted)
	c.await(occurrence, "ROLLED_BACK")
	g.isGone()

	// A retry goes on from the step that failed.
	occurrence = c.begin(g.id, "instantiate", s.instantiation())
	if failed := c.await(occurrence, "FAILED_TEMP"); text(failed, "error/detail") == "" {
		t.Errorf("no cause is given: %v", failed)
	}
	c.do(http.MethodDelete, c.instance(g.id), nil).is(http.StatusConflict)
	before := g.machines()
	mend()
	c.do(http.MethodPost, occurrence+"/retry", nil).is(http.StatusAccepted)
	c.await(occurrence, "COMPLETED")
	g.serves("worker_0")
	g.kept(before, "balancer_0", "worker_0")

	// A rollback removes the worker that the scaling added.
	mend = s.tell("fail-scale_end")
	occurrence = c.begin(g.id, "scale", scaleOut)
	c.await(occurrence, "FAILED_TEMP")
	g.serves("worker_0", "worker_1")
	c.do(http.MethodPost, c.instance(g.id)+"/scale", scaleOut).is(http.StatusConflict)
	c.do(http.MethodPost, occurrence+"/rollback", nil).is(http.StatusAccepted)
	c.await(occurrence, "ROLLED_BACK")
	g.serves("worker_0")
	g.kept(before, "balancer_0", "worker_0")
	level("0")
	mend()

	// A cancelled scaling has added nothing, and once it is given up the instance takes other work.
	release := s.tell("hold-scale_start")
	ran := len(g.hooks())
	occurrence = c.begin(g.id, "scale", scaleOut)
	harness.Eventually(t, "the hook to start", func() bool { return slices.Contains(g.hooks()[ran:], "scale_start") })
	c.do(http.MethodPost, occurrence+"/cancel", object{"cancelMode": "FORCEFUL"}).is(http.StatusAccepted)
	c.await(occurrence, "FAILED_TEMP")
	release()
	has(t, c.do(http.MethodPost, occurrence+"/fail", nil).is(http.StatusOK).object(), "operationState", "FAILED")
	c.do(http.MethodPost, occurrence+"/retry", nil).is(http.StatusConflict)
	g.serves("worker_0")
	level("0")

	c.complete(g.id, "scale", scaleOut)
	g.serves("worker_0", "worker_1")
	level("1")
	c.complete(g.id, "terminate", forceful)
	g.isGone()
}
