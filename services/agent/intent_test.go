package agent_test

import (
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestAStartThatTheKeeperNeverGotRunsLater(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	stop := r.start()
	keeper := strings.TrimSpace(string(r.run(r.task("echo $PPID")).output))
	pid, err := strconv.Atoi(keeper)
	must(t, err)
	must(t, syscall.Kill(pid, syscall.SIGSTOP))
	task := r.offer(r.task("echo ran >>runs"))
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		if marks, _ := filepath.Glob(filepath.Join(r.work, "..", "*", "*.intent")); len(marks) > 0 {
			break
		}
		if time.Now().After(deadline) {
			t.Error("the agent left no mark of its intent")
			break
		}
	}
	stop()
	killProcess(t, keeper)

	r.start()
	equal(t, "ending", r.end(r.repeat(task)).ending(), "succeeded")
	equal(t, "runs", r.file("runs"), "ran\n")
}
