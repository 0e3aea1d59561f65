//go:build e2e

package embedded_test

import (
	"slices"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// shopScripts are those that deploying testdata/shop.txtar runs.
var shopScripts = []string{"db/create", "db/start", "api/create", "api/start", "web/create", "mail/create"}

// unpack puts testdata/NAME.txtar in a folder of the sandbox, and instruments it.
func unpack(s *harness.Sandbox, name, folder string) *harness.Recorder {
	s.Unpack("testdata/"+name+".txtar", folder)
	return s.Record(folder)
}

func TestFailureStopsDependantsAndResumeRepeatsOnlyThatStep(t *testing.T) {
	s := harness.New(t)
	r := unpack(s, "shop", "shop")
	mend := r.Fail("api/start")

	s.Tutti("deploy", "shop", "--name", "shop").Exits(1).
		Says("api_0", "Standard.start", "orchestrator", "service.yaml:21", "start: api/start.sh", "exit status 3", "api/start: failing on request")
	r.Ran("db/create", "db/start", "api/create", "api/start", "mail/create")
	s.AwaitState("shop", "failed")

	s.Tutti("resume", "shop").Exits(1)
	r.Ran("db/create", "db/start", "api/create", "api/start", "api/start", "mail/create")

	mend()
	s.Tutti("resume", "shop").Exits(0)
	r.Ran(append([]string{"api/start", "api/start"}, shopScripts...)...)
	r.InOrder("api/start", "web/create")
	s.AwaitState("shop", "succeeded")
}

func TestIndependentBranchFinishesAfterAFailure(t *testing.T) {
	s := harness.New(t)
	r := unpack(s, "shop", "shop")
	r.Fail("mail/create")
	release := r.Hold("db/create")

	deploy := s.Start("tutti", "deploy", "shop", "--name", "shop")
	r.Await("begin mail/create")
	harness.Eventually(t, "the failure to be known", func() bool { return s.Status("shop").Summary.Failed == 1 })
	release()
	deploy.Wait().Exits(1)
	r.Ran(shopScripts...)
}

func TestUndeployCleansUpAfterAFailure(t *testing.T) {
	s := harness.New(t)
	r := unpack(s, "shop", "shop")
	mend := r.Fail("api/create")
	s.Tutti("deploy", "shop", "--name", "shop").Exits(1)

	// The api was never started, and the web never touched.
	s.Tutti("undeploy", "shop").Exits(0)
	r.Ran("db/create", "db/start", "api/create", "mail/create", "api/delete", "db/stop", "db/delete", "mail/delete")
	r.InOrder("api/delete", "db/stop", "db/delete")

	mend()
	s.Tutti("deploy", "shop", "--name", "shop").Exits(0)
}

func TestFailedUndeployGoesOnWhereItStopped(t *testing.T) {
	s := harness.New(t)
	r := unpack(s, "shop", "shop")
	mend := r.Fail("db/stop")
	s.Tutti("deploy", "shop", "--name", "shop").Exits(0)
	s.Tutti("undeploy", "shop").Exits(1).Says("db/stop: failing on request")

	mend()
	s.Tutti("undeploy", "shop").Exits(0)
	r.Ran(append([]string{"web/delete", "api/stop", "api/delete", "db/stop", "db/stop", "db/delete", "mail/delete"}, shopScripts...)...)
	s.Tutti("status", "shop").Exits(1)
}

func TestCancelLeavesNoProcess(t *testing.T) {
	s := harness.New(t)
	r := unpack(s, "family", "family")
	sleepers := func() int {
		return len(slices.DeleteFunc(s.Residents(), func(r harness.Resident) bool { return r.Arguments[0] != "sleep" }))
	}
	deploy := s.Start("tutti", "deploy", "family", "--name", "family")
	harness.Eventually(t, "the script's children", func() bool { return sleepers() == 2 })

	s.Tutti("cancel", "family").Exits(0)
	deploy.Wait().Exits(1)
	harness.Eventually(t, "every process to end", func() bool { return len(s.Residents()) == 0 })
	s.AwaitState("family", "cancelled")

	s.Tutti("undeploy", "family").Exits(0)
	r.Ran("create", "delete")
}
