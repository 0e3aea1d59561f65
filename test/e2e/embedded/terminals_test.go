//go:build e2e

package embedded_test

import (
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// heldDeploy is a deploy of the shop that stays inside api/create until released.
type heldDeploy struct {
	*harness.Process
	records *harness.Recorder
	release func()
}

func holdDeploy(s *harness.Sandbox, name string) heldDeploy {
	r := unpack(s, "shop", name)
	release := r.Hold("api/create")
	deploy := s.Start("tutti", "deploy", name, "--name", name)
	r.Await("begin api/create")
	r.Await("end mail/create")
	return heldDeploy{deploy, r, release}
}

func TestStatusAndLogsFromASecondTerminal(t *testing.T) {
	s := harness.New(t)
	deploy := holdDeploy(s, "shop")

	steps := map[string]harness.Step{}
	for _, step := range s.Status("shop").Steps {
		steps[step.ID] = step
	}
	for id, want := range map[string]string{
		"db_0:Standard.start":   "succeeded",
		"api_0:Standard.create": "running",
		"api_0:Standard.start":  "waiting",
	} {
		if got := steps[id].State; got != want {
			t.Errorf("%s is %s, want %s", id, got, want)
		}
	}
	if got := steps["api_0:Standard.start"].WaitsFor; !slices.Equal(got, []string{"api_0:Standard.create"}) {
		t.Errorf("the api's start waits for %q", got)
	}

	logs := s.Start("tutti", "logs", "shop", "-f")
	logs.Await("api/create: begin")
	deploy.release()
	deploy.Wait().Exits(0)
	printedOnce(t, logs.Wait().Exits(0))
}

func printedOnce(t *testing.T, logs harness.Result) {
	t.Helper()
	for _, script := range shopScripts {
		for _, line := range []string{script + ": begin", script + ": end"} {
			if count := strings.Count(logs.Stdout, line); count != 1 {
				t.Errorf("the logs have %q %d times", line, count)
			}
		}
	}
}

func TestCtrlCLeavesARunThatResumes(t *testing.T) {
	s := harness.New(t)
	deploy := holdDeploy(s, "shop")

	deploy.Signal(syscall.SIGINT)
	s.AwaitState("shop", "interrupted")
	deploy.Wait().Exits(128 + int(syscall.SIGINT)).Says("tutti resume shop")
	deploy.release()
	deploy.records.Await("end api/create")
	deploy.records.Ran("db/create", "db/start", "api/create", "mail/create")

	s.Tutti("resume", "shop").Exits(0)
	deploy.records.Ran(shopScripts...)
}

func TestScriptOutlivesAKilledCommand(t *testing.T) {
	s := harness.New(t)
	deploy := holdDeploy(s, "shop")

	deploy.Kill()
	deploy.release()
	deploy.records.Await("end api/create")
	harness.Eventually(t, "the keeper to exit", func() bool { return len(s.Residents()) == 0 })

	// Looking at the run must not set it going.
	s.AwaitState("shop", "interrupted")
	deploy.records.Ran("db/create", "db/start", "api/create", "mail/create")

	s.Tutti("resume", "shop").Exits(0)
	deploy.records.Ran(shopScripts...)
	printedOnce(t, s.Tutti("logs", "shop").Exits(0))
}

func TestSecondCommandTakesOverFromAKilledOne(t *testing.T) {
	s := harness.New(t)
	first := holdDeploy(s, "first")
	second := holdDeploy(s, "second")

	first.Kill()
	second.release()
	second.Wait().Exits(0)
	second.records.Ran(shopScripts...)

	s.AwaitState("first", "interrupted")
	resume := s.Start("tutti", "resume", "first")
	s.AwaitState("first", "running")
	first.release()
	resume.Wait().Exits(0)
	first.records.Ran(shopScripts...)
}

func TestFirstCommandStaysForItsGuests(t *testing.T) {
	s := harness.New(t)
	first := holdDeploy(s, "first")
	second := holdDeploy(s, "second")

	first.release()
	s.AwaitState("first", "succeeded")
	if !first.Running() {
		t.Error("the first command left while it was serving the second")
	}
	second.release()
	second.Wait().Exits(0)
	first.Wait().Exits(0)
	second.records.Ran(shopScripts...)
}

func TestNoNetworkPortIsOpened(t *testing.T) {
	s := harness.New(t)
	deploy := holdDeploy(s, "shop")
	logs := s.Start("tutti", "logs", "shop", "-f")
	logs.Await("api/create: begin")

	residents := s.Residents()
	if len(residents) < 4 {
		t.Errorf("want two commands, a keeper and a script among %v", residents)
	}
	for _, resident := range residents {
		if sockets := harness.NetworkSockets(resident.PID); len(sockets) > 0 {
			t.Errorf("%v holds %v", resident, sockets)
		}
	}
	deploy.release()
	deploy.Wait().Exits(0)
}
