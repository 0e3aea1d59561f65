package harness

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// Process is a command that runs in the background, with its output captured.
type Process struct {
	tb             testing.TB
	command        *exec.Cmd
	stdout, stderr buffer
	exited         chan struct{}
	err            error
}

// Start runs a program from bin/ in a process group of its own, as a shell does.
func (s *Sandbox) Start(binary string, arguments ...string) *Process {
	s.tb.Helper()
	return s.StartProgram(Binary(s.tb, binary), arguments...)
}

// StartProgram is [Sandbox.Start] for any program, such as a shell.
func (s *Sandbox) StartProgram(program string, arguments ...string) *Process {
	s.tb.Helper()
	p := &Process{tb: s.tb, command: exec.Command(program, arguments...), exited: make(chan struct{})}
	p.command.Dir = s.Dir
	p.command.Env = s.env
	p.command.Stdout, p.command.Stderr = &p.stdout, &p.stderr
	p.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	p.command.WaitDelay = patience / 2
	Check(s.tb, p.command.Start())
	s.started = append(s.started, p)
	go func() {
		p.err = p.command.Wait()
		close(p.exited)
	}()
	return p
}

// PID returns the process's id.
func (p *Process) PID() int { return p.command.Process.Pid }

// Running reports whether the process has yet to exit.
func (p *Process) Running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// Signal signals the process's whole group, as a terminal does on Ctrl-C.
func (p *Process) Signal(signal syscall.Signal) {
	p.tb.Helper()
	Check(p.tb, syscall.Kill(-p.PID(), signal))
}

// Kill is kill -9, and returns once the process has gone.
func (p *Process) Kill() {
	_ = p.command.Process.Kill()
	<-p.exited
}

// Output returns what the process has printed so far.
func (p *Process) Output() string { return p.stdout.String() + p.stderr.String() }

// Await waits until the process has printed a match for a regular expression,
// on either stream, and returns the match and its groups.
func (p *Process) Await(pattern string) (match []string) {
	p.tb.Helper()
	expression := regexp.MustCompile(pattern)
	Eventually(p.tb, fmt.Sprintf("%s to print %q", p.name(), pattern), func() bool {
		running := p.Running()
		match = expression.FindStringSubmatch(p.Output())
		return match != nil || !running
	})
	if match == nil {
		p.tb.Fatalf("%s exited without printing %q", p.name(), pattern)
	}
	return match
}

// Wait waits for the process to exit.
func (p *Process) Wait() Result {
	p.tb.Helper()
	Eventually(p.tb, p.name()+" to exit", func() bool { return !p.Running() })
	if errors.Is(p.err, exec.ErrWaitDelay) {
		p.tb.Errorf("%s left a process holding its output, which would hang a shell pipeline", p.name())
	}
	return p.result()
}

func (p *Process) name() string {
	return filepath.Base(p.command.Path) + " " + strings.Join(p.command.Args[1:], " ")
}

func (p *Process) result() Result {
	return Result{
		Status: p.command.ProcessState.ExitCode(), Stdout: p.stdout.String(), Stderr: p.stderr.String(),
		tb: p.tb, command: p.name(),
	}
}

// Result is how a process ended.
type Result struct {
	// Status is the exit status, or -1 after a signal.
	Status         int
	Stdout, Stderr string

	tb      testing.TB
	command string
}

// Exits ends the test unless the process exited with this status.
func (r Result) Exits(status int) Result {
	r.tb.Helper()
	if r.Status != status {
		r.tb.Fatalf("%s exited with status %d, want %d", r.command, r.Status, status)
	}
	return r
}

// Output returns standard output followed by standard error.
func (r Result) Output() string { return r.Stdout + r.Stderr }

// Says fails the test unless the process printed each text, on either stream.
func (r Result) Says(texts ...string) Result {
	r.tb.Helper()
	for _, text := range texts {
		if !strings.Contains(r.Output(), text) {
			r.tb.Errorf("%s did not print %q", r.command, text)
		}
	}
	return r
}

func (r Result) String() string {
	return fmt.Sprintf("$ %s\n%s[exit status %d]", r.command, r.Output(), r.Status)
}

// buffer can be read while a process writes to it.
type buffer struct {
	mutex sync.Mutex
	text  strings.Builder
}

func (b *buffer) Write(data []byte) (int, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.text.Write(data)
}

func (b *buffer) String() string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.text.String()
}
