package harness

import (
	"os"
	"slices"
	"syscall"
	"testing"
)

// Sandbox is one user's machine: a folder, an environment that leads nowhere
// else, and the processes that run in it.
type Sandbox struct {
	// Dir is the commands' working directory, and holds everything else.
	Dir string
	// Home is TUTTI_HOME, which is left for tutti to make.
	Home string
	// Temp is TMPDIR.
	Temp string

	tb      testing.TB
	env     []string
	started []*Process
}

// New returns an empty sandbox. The test fails if it leaves a process behind,
// other than those that it started directly.
func New(tb testing.TB) *Sandbox {
	tb.Helper()
	if _, err := os.Stat("/proc/self/environ"); err != nil {
		Missing(tb, "Linux's /proc")
	}
	s := &Sandbox{Dir: tb.TempDir(), tb: tb}
	s.Home = s.Path("tutti home")
	s.Temp = s.Mkdir("tmp")
	s.env = []string{"HOME=" + s.Dir, "TUTTI_HOME=" + s.Home, "TMPDIR=" + s.Temp, "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8"}
	tb.Cleanup(s.close)
	return s
}

// Setenv sets a variable for the commands that start from now on.
func (s *Sandbox) Setenv(name, value string) { s.env = append(s.env, name+"="+value) }

// startWith is [Sandbox.Start] with further variables for that one command.
func (s *Sandbox) startWith(variables []string, binary string, arguments ...string) *Process {
	s.tb.Helper()
	before := s.env
	defer func() { s.env = before }()
	s.env = slices.Concat(before, variables)
	return s.Start(binary, arguments...)
}

func (s *Sandbox) close() {
	for _, process := range slices.Backward(s.started) {
		process.Kill()
	}
	if s.tb.Failed() {
		for _, process := range s.started {
			s.tb.Log(process.result())
		}
	} else if !poll(func() bool { return len(s.Residents()) == 0 }) {
		s.tb.Errorf("processes were left behind: %v", s.Residents())
	}
	// A process may fork between being listed and being killed.
	poll(func() bool {
		residents := s.Residents()
		for _, resident := range residents {
			_ = syscall.Kill(resident.PID, syscall.SIGKILL)
		}
		return len(residents) == 0
	})
}
