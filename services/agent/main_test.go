package agent_test

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/rpc"
	"github.com/tutti-tosca/tutti/services/agent"
)

// TestMain lets the test binary be a keeper, or an agent to kill.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "keeper" {
		os.Exit(agent.KeeperMain(os.Args[2:]))
	}
	if len(os.Args) > 1 && os.Args[1] == "agent" {
		a, err := open(os.Args[2], os.Args[3])
		if err == nil {
			err = a.Run(context.Background())
		}
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	m.Run()
}

const poolSlots = 2

func open(server, stateDir string) (*agent.Agent, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	conn, err := rpc.Dial(server)
	if err != nil {
		return nil, err
	}
	return agent.Open(agent.Config{
		Name: "test", StateDir: stateDir, Host: "local", Pools: []string{"orchestrator", "other"}, Slots: poolSlots,
		KeeperCommand: []string{self, "keeper"},
	}, agentv1.NewAgentServiceClient(conn))
}

// rig is a server and an agent's state directory.
type rig struct {
	*server
	stateDir, work string
	agent          *agent.Agent
}

func newRig(tb testing.TB) *rig {
	tb.Helper()
	base, err := filepath.EvalSymlinks(tb.TempDir())
	must(tb, err)
	// The path is too long for a socket's address, and needs quoting.
	dir := filepath.Join(base, "it's a "+strings.Repeat("long ", 25)+"$name")
	return &rig{server: newServer(tb), stateDir: dir, work: filepath.Join(dir, "deployments", "u1", "work")}
}

func running(tb testing.TB) *rig {
	tb.Helper()
	r := newRig(tb)
	r.start()
	return r
}

// connecting waits for the stream that results from connect.
func (r *rig) connecting(connect func()) {
	r.t.Helper()
	var before int
	r.update(func() { before = r.streams })
	connect()
	r.await("a stream", func() bool { return r.streams > before })
}

// start runs an agent in this process.
func (r *rig) start() (stop func()) {
	r.t.Helper()
	a, err := open(r.address, r.stateDir)
	must(r.t, err)
	r.agent = a
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	stop = sync.OnceFunc(func() {
		cancel()
		must(r.t, <-done)
	})
	r.t.Cleanup(func() {
		stop()
		r.awaitKeeperExit()
	})
	r.connecting(func() { go func() { done <- a.Run(ctx) }() })
	return stop
}

// spawn runs an agent in a process of its own, which inherits files.
func (r *rig) spawn(files ...*os.File) (kill func()) {
	r.t.Helper()
	command := exec.Command(os.Args[0], "agent", r.address, r.stateDir)
	// Wait returns only when nothing holds the pipe behind this buffer.
	command.Stdout = new(bytes.Buffer)
	command.Stderr = command.Stdout
	command.ExtraFiles = files
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	kill = sync.OnceFunc(func() {
		must(r.t, syscall.Kill(-command.Process.Pid, syscall.SIGKILL))
		_ = command.Wait()
	})
	r.connecting(func() {
		must(r.t, command.Start())
		r.t.Cleanup(kill)
	})
	return kill
}

// awaitKeeperExit waits for every keeper of the state directory.
func (r *rig) awaitKeeperExit() {
	r.t.Helper()
	paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range paths {
		if arguments, _ := os.ReadFile(path); bytes.Contains(arguments, []byte("keeper\x00"+r.stateDir)) {
			awaitExit(r.t, filepath.Base(filepath.Dir(path)))
		}
	}
}

func (r *rig) run(task *modelv1.Task) reported {
	r.t.Helper()
	return r.end(r.offer(task))
}

// gate returns a command that waits until release is called.
func (r *rig) gate() (wait string, release func()) {
	r.t.Helper()
	path := filepath.Join(r.t.TempDir(), "gate")
	must(r.t, unix.Mkfifo(path, 0o600))
	fifo, err := os.OpenFile(path, os.O_RDWR, 0)
	must(r.t, err)
	r.t.Cleanup(func() { fifo.Close() })
	return "read -r _ <'" + path + "'", func() {
		_, err := fifo.WriteString("\n")
		must(r.t, err)
	}
}

func (r *rig) file(name string) string {
	r.t.Helper()
	data, err := os.ReadFile(filepath.Join(r.work, name))
	must(r.t, err)
	return string(data)
}

// assertNotOnDisk looks in every file of the state directory.
func (r *rig) assertNotOnDisk(secret string) {
	r.t.Helper()
	must(r.t, filepath.WalkDir(r.stateDir, func(path string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(secret)) {
			r.t.Errorf("%s holds %q", path, secret)
		}
		return err
	}))
}

func awaitExit(tb testing.TB, pid string) {
	tb.Helper()
	id, err := strconv.Atoi(pid)
	must(tb, err)
	fd, err := unix.PidfdOpen(id, 0)
	if err != nil {
		return // it has been reaped
	}
	defer unix.Close(fd)
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		if n, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, int(patience.Milliseconds())); n > 0 {
			return
		}
	}
	tb.Fatalf("process %s is still running", pid)
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func equal[T comparable](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if got != want {
		tb.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

// ending describes a result in one line.
func (r reported) ending() string {
	text := strings.ToLower(strings.TrimPrefix(r.result.GetOutcome().String(), "OUTCOME_"))
	if r.result.GetNeverStarted() {
		text += " before the start"
	}
	if r.result.GetCause() != "" {
		text += ": " + r.result.GetCause()
	}
	return text
}
