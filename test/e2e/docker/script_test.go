//go:build e2e

package docker_test

import (
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// deployScript deploys testdata/script.txtar, with replacements in both its files.
func (w *world) deployScript(replacements ...string) *harness.Process {
	w.t.Helper()
	w.Unpack("testdata/script.txtar", "script")
	for _, file := range []string{"script/service.yaml", "script/wait.sh"} {
		w.Write(file, []byte(strings.NewReplacer(replacements...).Replace(w.Read(file))))
	}
	return w.deploy("script", "-i", "base_image="+w.image)
}

func (w *world) awaitJournal(id, want string) {
	w.t.Helper()
	harness.Eventually(w.t, "the script to have "+want, func() bool { return strings.HasSuffix(w.read(id, "/journal"), want) })
}

// release lets the script end with a status.
func (w *world) release(id, status string) {
	w.t.Helper()
	w.Run("exec", id, "bash", "-c", `echo "$0" >/next && mv /next /go`, status)
}

func (w *world) expectNoScript(id string) {
	w.t.Helper()
	if processes := w.Run("top", id); strings.Contains(processes, "wait.sh") || strings.Contains(processes, "sleep 1234") {
		w.t.Errorf("the script has left processes:\n%s", processes)
	}
}

func TestScriptOutlivesItsAgent(t *testing.T) {
	w := newWorld(t)
	deploy := w.deployScript()
	id := w.container()
	w.awaitJournal(id, "begun")
	deploy.Kill()
	w.release(id, "0")
	w.awaitJournal(id, "ended")
	w.Tutti("resume", w.Name).Exits(0)
	w.expect("the journal", w.read(id, "/journal"), "begun\nended")
	w.Tutti("undeploy", w.Name).Exits(0)
}

func TestScriptFailsAndIsResumed(t *testing.T) {
	w := newWorld(t)
	deploy := w.deployScript()
	id := w.container()
	w.release(id, "3")
	deploy.Wait().Exits(1).Says("exit status 3")
	w.release(id, "0")
	w.Tutti("resume", w.Name).Exits(0)
	w.expect("the journal", w.read(id, "/journal"), "begun\nended\nbegun\nended")
	w.Tutti("undeploy", w.Name).Exits(0)
}

func TestCancelEndsTheScript(t *testing.T) {
	w := newWorld(t)
	deploy := w.deployScript()
	id := w.container()
	w.awaitJournal(id, "begun")
	w.Tutti("cancel", w.Name).Exits(0)
	deploy.Wait().Says("cancelled")
	w.expectNoScript(id)
	w.Tutti("undeploy", w.Name).Exits(0)
}

func TestTimeoutEndsTheScript(t *testing.T) {
	w := newWorld(t)
	w.deployScript("timeout: 600", "timeout: 4").Wait().Exits(1).Says("timed out after 4s")
	w.expectNoScript(w.container())
	w.Tutti("undeploy", w.Name).Exits(0)
}

func TestInterpreterIsSoughtInTheContainer(t *testing.T) {
	w := newWorld(t)
	w.deployScript("#!/bin/bash", "#!/usr/bin/env docker").Wait().Exits(1).Says("in the container", `"docker" is not installed`)
	w.Tutti("undeploy", w.Name).Exits(0)
}

func TestContainerThatCannotStart(t *testing.T) {
	w := newWorld(t)
	w.deployScript("command: [sleep, infinity]", "command: [nonesuch]\n        init: false").Wait().Exits(1).Says("nonesuch", "not found")
	w.Tutti("undeploy", w.Name).Exits(0)
}
