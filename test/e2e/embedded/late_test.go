//go:build e2e

package embedded_test

import (
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

func TestOutputsDecideALateRequirement(t *testing.T) {
	for _, primary := range []string{"east", "west"} {
		t.Run(primary, func(t *testing.T) {
			s := harness.New(t)
			r := unpack(s, "late", "late")
			s.Tutti("deploy", "late", "--name", "late", "-i", "primary="+primary).Exits(0).Says("app_0.store.0:bind")
			if got := s.Outputs("late")["store"]; got != "store://"+primary {
				t.Errorf("the output is %v", got)
			}
			if got := r.Environment("link/admit")["TARGET_NODE"]; got != primary {
				t.Errorf("the relationship's target is %q", got)
			}
			s.Tutti("undeploy", "late", "--yes").Exits(0)
			r.InOrder(primary+"/create", "app/create", "link/admit", "link/dismiss", "app/delete", primary+"/delete")
		})
	}
}

func TestLateRequirementOutlivesKills(t *testing.T) {
	s := harness.New(t)
	r := unpack(s, "late", "late")
	releaseWest, releaseApp, releaseMail := r.Hold("west/create"), r.Hold("app/create"), r.Hold("mail/create")

	deploy := s.Start("tutti", "deploy", "late", "--name", "late", "-i", "primary=west")
	r.Await("end east/create")
	r.Await("begin west/create")
	r.Await("begin mail/create")
	s.Tutti("status", "late").Says("app_0.store.0:bind")
	deploy.Kill()
	releaseWest()

	// The mail's script runs from before the revision until after it.
	resume := s.Start("tutti", "resume", "late")
	r.Await("begin app/create")
	resume.Kill()
	releaseApp()
	releaseMail()

	s.Tutti("resume", "late").Exits(0)
	r.Ran("east/create", "west/create", "mail/create", "app/create", "link/admit")
	if got := r.Environment("app/create")["STORE"]; got != "store://west" {
		t.Errorf("the app was given the store %q", got)
	}
}

func TestUnfulfilledLateRequirementStopsOnlyItsSource(t *testing.T) {
	s := harness.New(t)
	r := unpack(s, "late", "late")
	s.Tutti("deploy", "late", "--name", "late", "-i", "primary=none").Exits(1).
		Says("app_0.store.0:bind failed", `"east"`, `"west"`, `"primary"`, `"replica"`)
	s.Tutti("resume", "late").Exits(1).Says("app_0.store.0:bind failed")
	s.Tutti("undeploy", "late", "--yes").Exits(0)
	r.Ran("east/create", "west/create", "mail/create", "east/delete", "west/delete")
}
