package keeper

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	"google.golang.org/protobuf/types/known/durationpb"

	keeperv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/keeper/v1"
)

const (
	// stopGrace is the time between TERM and KILL.
	stopGrace = 5 * time.Second
	// pipeGrace is how long a pipe that outlives its program is still recorded.
	// It lets a filter, as in `exec > >(tee log)`, pass on the last lines.
	pipeGrace = 100 * time.Millisecond
)

// job is one program in the keeper's care.
type job struct {
	record     string
	stop       chan struct{}
	pipeClosed chan struct{}
	exit       *keeperv1.Exit // guarded by keeper.mu
}

func newJob(record string) *job {
	return &job{record: record, stop: make(chan struct{}, 1), pipeClosed: make(chan struct{})}
}

// run returns when the program has ended and its output is written. It needs a
// thread of its own, and calls printed whenever the output has grown.
func (j *job) run(command *keeperv1.Command, stdin *os.File, printed func()) *keeperv1.Exit {
	files, err := createMemoryFiles(command.GetFiles(), int64(cmp.Or(command.GetMaxFileSize(), MaxFileSize)))
	defer files.close()
	var pid int
	var pipe *os.File
	if err == nil {
		err = clearIntent(j.record)
	}
	if err == nil {
		pid, pipe, err = spawn(command, files, stdin)
	}
	if err != nil {
		close(j.pipeClosed)
		return &keeperv1.Exit{Ending: keeperv1.Ending_ENDING_NEVER_STARTED, Cause: err.Error()}
	}

	tail := make(chan []byte, 1)
	go func() {
		defer close(j.pipeClosed)
		defer pipe.Close()
		tail <- capture(pipe, &spool{path: j.record + outputSuffix, grown: printed}, command.GetSecrets())
		// A daemon would die of SIGPIPE if nobody read what it prints.
		_, _ = io.Copy(io.Discard, pipe)
	}()

	began := time.Now()
	exit := j.supervise(pid, command.GetTimeout().AsDuration(), files)
	exit.Elapsed = durationpb.New(time.Since(began))
	if exit.Files, err = files.collect(); err != nil && exit.GetEnding() != keeperv1.Ending_ENDING_STOPPED {
		exit.Ending, exit.Cause = keeperv1.Ending_ENDING_FAILED, err.Error()
	}
	_ = pipe.SetReadDeadline(time.Now().Add(pipeGrace)) // fails if the pipe has closed
	exit.Tail = <-tail
	return exit
}

// spawn starts the program, and returns the pipe that carries its output.
func spawn(command *keeperv1.Command, files memoryFiles, stdin *os.File) (pid int, pipe *os.File, err error) {
	pipe, output, err := os.Pipe()
	if err != nil {
		return 0, nil, err
	}
	defer output.Close()
	arguments := texts(command.GetArguments())
	pid, err = syscall.ForkExec(arguments[0], arguments, &syscall.ProcAttr{
		Dir:   string(command.GetDirectory()),
		Env:   append(texts(command.GetEnvironment()), files.environment()...),
		Files: []uintptr{stdin.Fd(), output.Fd(), output.Fd()},
		Sys:   &syscall.SysProcAttr{Setsid: true},
	})
	if err == nil {
		return pid, pipe, nil
	}
	pipe.Close()
	if errors.Is(err, syscall.E2BIG) {
		return 0, nil, errors.New("the inputs are together too large for the environment")
	}
	return 0, nil, fmt.Errorf("cannot start %q: %w", arguments[0], err)
}

func texts(items [][]byte) []string {
	result := make([]string, len(items))
	for i, item := range items {
		result[i] = string(item)
	}
	return result
}

// supervise waits for the program to exit, or ends it.
func (j *job) supervise(pid int, timeout time.Duration, files memoryFiles) *keeperv1.Exit {
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		// Until the program is reaped, its id cannot pass to another process
		// group, so signals to the group are safe.
		for errors.Is(unix.Waitid(unix.P_PID, pid, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil), unix.EINTR) {
			continue
		}
	}()
	var expired <-chan time.Time
	if timeout > 0 {
		expired = time.After(timeout)
	}
	for {
		select {
		case <-exited:
			return reap(pid)
		case <-j.stop:
			j.terminate(pid, exited)
			return &keeperv1.Exit{Ending: keeperv1.Ending_ENDING_STOPPED, Cause: "cancelled"}
		case <-expired:
			j.terminate(pid, exited)
			return &keeperv1.Exit{Ending: keeperv1.Ending_ENDING_FAILED, Cause: fmt.Sprintf("timed out after %v", timeout)}
		case <-time.After(fileCheckInterval):
			files.confine()
		}
	}
}

// terminate ends a program and all that it has started. The grace is cut short once the program has
// exited and nothing holds its pipe.
func (j *job) terminate(pid int, exited <-chan struct{}) {
	started := newFamily(pid)
	defer started.release()
	started.signal(unix.SIGTERM, unix.SIGCONT)
	grace := time.After(stopGrace)
	select {
	case <-exited:
		select {
		case <-j.pipeClosed:
		case <-grace:
		}
	case <-grace:
	}
	started.signal(unix.SIGKILL)
	<-exited
	reap(pid)
}

func reap(pid int) *keeperv1.Exit {
	var status unix.WaitStatus
	switch _, err := unix.Wait4(pid, &status, 0, nil); {
	case err != nil:
		return &keeperv1.Exit{Cause: fmt.Sprintf("its exit status cannot be read: %v", err)}
	case status.Signaled():
		return &keeperv1.Exit{
			Ending: keeperv1.Ending_ENDING_FAILED,
			Cause:  fmt.Sprintf("killed by signal %d (%v)", status.Signal(), status.Signal()),
		}
	case status.ExitStatus() != 0:
		return &keeperv1.Exit{Ending: keeperv1.Ending_ENDING_FAILED, Cause: fmt.Sprintf("exit status %d", status.ExitStatus())}
	}
	return &keeperv1.Exit{Ending: keeperv1.Ending_ENDING_SUCCEEDED}
}
