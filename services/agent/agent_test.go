package agent_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

func on(queue address.Queue, task *modelv1.Task) *modelv1.Task {
	task.Queue = queue.Proto()
	return task
}

func TestATaskRunsOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	stop := r.start()
	wait, release := r.gate()
	task := on(address.LocalHost, r.task("echo ran >>runs; echo ready; "+wait))
	r.printed(r.offer(task))
	r.repeat(task)
	release()
	r.end(task)
	r.offer(task) // its credit must come back too
	r.run(on(address.LocalHost, r.task("")))

	stop()
	r.start()
	r.repeat(task)
	r.run(on(address.LocalHost, r.task("")))
	equal(t, "runs", r.file("runs"), "ran\n")
}

func TestAHostRunsOneTaskAtATime(t *testing.T) {
	t.Parallel()
	r := running(t)
	wait, release := r.gate()
	first := r.offer(on(address.LocalHost, r.task("echo ready; "+wait+"; echo first >>order")))
	r.printed(first)
	second := r.repeat(on(address.LocalHost, r.task("echo second >>order")))
	third := r.repeat(on(address.LocalHost, r.task("echo third >>order")))
	equal(t, "stopped in line", r.end(r.stop(second)).ending(), "cancelled before the start: cancelled")
	r.run(r.task("echo pool >>order"))
	release()
	r.end(third)
	equal(t, "order", r.file("order"), "pool\nfirst\nthird\n")
}

func TestPoolsShareSlots(t *testing.T) {
	t.Parallel()
	r := running(t)
	wait, release := r.gate()
	otherWait, otherRelease := r.gate()
	r.printed(r.offer(r.task("echo ready; " + wait + "; echo freed >>order")))
	busy := r.offer(r.task("echo ready; " + otherWait))
	r.printed(busy)
	waiting := r.offer(on(address.Queue{Pool: "other"}, r.task("echo other >>order")))
	r.run(on(address.LocalHost, r.task("")))
	release()
	r.end(waiting)
	otherRelease()
	r.end(busy)
	equal(t, "order", r.file("order"), "freed\nother\n")
}

func TestAStopBeforeDeliveryHolds(t *testing.T) {
	t.Parallel()
	r := running(t)
	task := on(address.LocalHost, r.task("touch ran"))
	equal(t, "ending", r.end(r.stop(task)).ending(), "cancelled before the start: cancelled")
	r.repeat(task)
	equal(t, "files", string(r.run(on(address.LocalHost, r.task("ls"))).output), "scripts\n")
}

func TestABrokenFetchGoesOnFromWhereItStopped(t *testing.T) {
	t.Parallel()
	r := running(t)
	r.update(func() { r.flaky = true })
	equal(t, "ending", r.run(r.task("exit 0\n"+strings.Repeat("# padding\n", 20_000))).ending(), "succeeded")
}

func TestTheServerGoesAway(t *testing.T) {
	t.Parallel()
	r := running(t)
	wait, release := r.gate()
	r.update(func() { r.down = true })
	task := r.offer(on(address.LocalHost, r.task("echo ready; "+wait)))
	r.await("a second fetch", func() bool { return r.refused > 1 })
	r.update(func() { r.down = false })
	r.printed(task)

	r.connecting(func() { r.update(r.hangUp) })
	r.update(func() {
		equal(t, "queues", len(r.credits), 3)
		equal(t, "host credits", r.credits[address.LocalHost], 0)
		equal(t, "pool credits", r.credits[address.OrchestratorPool], poolSlots)
		r.down, r.refused = true, 0
	})
	release()
	r.await("a second report", func() bool { return r.refused > 1 })
	r.update(func() {
		equal(t, "host credits before the result is accepted", r.credits[address.LocalHost], 0)
		r.down = false
	})
	equal(t, "ending", r.end(task).ending(), "succeeded")
	r.await("the host's credit", func() bool { return r.credits[address.LocalHost] == 1 })
	equal(t, "reports of a silent script", r.run(r.task("")).calls, 1)
}

func TestAScriptOutlivesItsAgent(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	inherited, w, err := os.Pipe()
	must(t, err)
	defer inherited.Close()
	kill := r.spawn(w, w, w)
	must(t, w.Close())
	wait, release := r.gate()
	task := on(address.LocalHost, r.task("echo ran >>runs; echo before; "+wait+"; echo after; OUT=1"))
	task.Outputs = []string{"OUT"}
	r.printed(r.offer(task))
	kill()
	_, err = io.ReadAll(inherited) // returns only if the keeper and the script let go
	must(t, err)

	r.start()
	r.update(func() { equal(t, "host credits", r.credits[address.LocalHost], 0) })
	r.repeat(task)
	release()
	got := r.end(task)
	equal(t, "output", string(got.output), "before\nafter\n")
	equal(t, "OUT", string(got.result.GetVariables()["OUT"]), "1")
	equal(t, "runs", r.file("runs"), "ran\n")
}

func TestARecoveredScriptCanBeStopped(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	stop := r.start()
	task := r.offer(r.task("echo $$; sleep 100"))
	script := r.printed(task)
	stop()
	r.start()
	equal(t, "ending", r.end(r.stop(task)).ending(), "cancelled: cancelled")
	awaitExit(t, script)
}

func TestAScriptEndsWhileThereIsNoAgent(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	kill := r.spawn()
	wait, release := r.gate()
	task := r.task("echo $PPID; " + wait + "; echo $password; OUT=$password")
	task.Outputs = []string{"OUT"}
	task.Inputs = map[string]*modelv1.Value{"password": value.MarkSensitive(value.Text("hunter2"))}
	keeper := r.printed(r.offer(task))
	kill()
	release()
	awaitExit(t, keeper)
	r.assertNotOnDisk("hunter2")

	r.start()
	got := r.end(task)
	equal(t, "output", string(got.output), keeper+"\n(sensitive)\n")
	equal(t, "OUT", string(got.result.GetVariables()["OUT"]), "hunter2")
}

func TestAJournalledResultIsReportedLater(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	kill := r.spawn()
	wait, release := r.gate()
	task := r.offer(r.task("echo $PPID; " + wait + "; exit 7"))
	keeper := r.printed(task)
	r.update(func() { r.down = true })
	release()
	r.await("a report", func() bool { return r.refused > 0 })
	killProcess(t, keeper)
	kill()
	r.update(func() { r.down = false })
	r.start()
	equal(t, "ending", r.end(task).ending(), "failed: exit status 7")
}

func TestAnEndThatNobodySawIsUnknown(t *testing.T) {
	t.Parallel()
	for name, agentDies := range map[string]bool{"keeper": false, "keeper and agent": true} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			stop := r.start()
			task := r.offer(r.task("echo $PPID $$; exec sleep 100"))
			keeper, script, _ := strings.Cut(r.printed(task), " ")
			if agentDies {
				stop()
			}
			killProcess(t, keeper)
			killProcess(t, script)
			if agentDies {
				stop = r.start()
			}
			equal(t, "outcome", r.end(task).result.GetOutcome(), modelv1.Outcome_OUTCOME_UNKNOWN)
			equal(t, "the next task", r.run(r.task("")).ending(), "succeeded")
			stop()
		})
	}
}

func killProcess(t *testing.T, pid string) {
	t.Helper()
	id, err := strconv.Atoi(pid)
	must(t, err)
	must(t, syscall.Kill(id, syscall.SIGKILL))
	awaitExit(t, pid)
}

func TestADaemonKeepsRunning(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	kill := r.spawn()
	wait, release := r.gate()
	got := r.run(r.task("{ " + wait + "; seq 100000 && echo yes >survived; } & echo $PPID"))
	equal(t, "ending", got.ending(), "succeeded")
	kill()
	release()
	awaitExit(t, strings.TrimSpace(string(got.output)))
	equal(t, "survived", r.file("survived"), "yes\n")
}

func TestTheWorkingDirectory(t *testing.T) {
	t.Parallel()
	r := running(t)
	files := []string{"bin/run.sh", `cat "$(dirname "$0")/../etc/a b"; echo changed >"etc/a b"`, "etc/a b", "packaged\n"}
	run := func(manifest string) string {
		task := r.task("")
		task.File, task.Manifest = files[0], manifest
		return string(r.run(task).output)
	}
	equal(t, "first", run(r.manifest(files...)), "packaged\n")
	equal(t, "second", run(r.manifest(files...)), "changed\n")
	equal(t, "another manifest", run(r.manifest(append(files, "new", "")...)), "changed\n")
	r.update(func() { equal(t, "fetches", r.fetches, 5) })

	outside := t.TempDir()
	must(t, os.Symlink(outside, filepath.Join(r.work, "link")))
	run(r.manifest(append(files, "link/file", "")...))
	if _, err := os.Stat(filepath.Join(outside, "file")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a file was written through a link: %v", err)
	}
}

func TestSweep(t *testing.T) {
	t.Parallel()
	r := running(t)
	present := func() bool {
		must(t, r.agent.Sweep(t.Context()))
		_, err := os.Stat(filepath.Dir(r.work))
		return err == nil
	}
	wait, release := r.gate()
	task := r.offer(r.task("mkdir -p a/b; chmod 500 a; echo ready; " + wait))
	r.printed(task)
	equal(t, "while it exists", present(), true)
	r.update(func() { r.removed = []string{"shop"} })
	equal(t, "while a script runs", present(), true)
	release()
	r.end(task)
	equal(t, "afterwards", present(), false)
}

func TestOneAgentForAStateDirectory(t *testing.T) {
	t.Parallel()
	r := running(t)
	if _, err := open(r.address, r.stateDir); !errors.Is(err, fault.ErrRefused) {
		t.Errorf("got %v, want a refusal", err)
	}
}
