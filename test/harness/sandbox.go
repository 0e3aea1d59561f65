package harness

import (
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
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
	s.Home = filepath.Join(s.Dir, "tutti home")
	s.Temp = s.Mkdir("tmp")
	s.env = []string{"HOME=" + s.Dir, "TUTTI_HOME=" + s.Home, "TMPDIR=" + s.Temp, "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8"}
	tb.Cleanup(s.close)
	return s
}

// Setenv sets a variable for the commands that start from now on.
func (s *Sandbox) Setenv(name, value string) { s.env = append(s.env, name+"="+value) }

// Mkdir makes a folder in the sandbox, and returns its path.
func (s *Sandbox) Mkdir(name string) string {
	s.tb.Helper()
	path := filepath.Join(s.Dir, name)
	Check(s.tb, os.MkdirAll(path, 0o700))
	return path
}

// Write makes a file in the sandbox, and returns its path.
func (s *Sandbox) Write(name string, content []byte) string {
	s.tb.Helper()
	s.Mkdir(filepath.Dir(name))
	path := filepath.Join(s.Dir, name)
	Check(s.tb, os.WriteFile(path, content, 0o600))
	return path
}

// Unpack writes the files of a txtar archive to a folder in the sandbox.
func (s *Sandbox) Unpack(archive, folder string) {
	s.tb.Helper()
	parsed, err := txtar.ParseFile(archive)
	Check(s.tb, err)
	for _, file := range parsed.Files {
		s.Write(filepath.Join(folder, file.Name), file.Data)
	}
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

// WorkFile returns a path in the working directory of the embedded home's only deployment.
func (s *Sandbox) WorkFile(name string) string {
	s.tb.Helper()
	deployments := filepath.Join(s.Home, "agent", "deployments")
	entries, err := os.ReadDir(deployments)
	if len(entries) != 1 {
		s.tb.Fatalf("want one working directory, not %v (%v)", entries, err)
	}
	return filepath.Join(deployments, entries[0].Name(), "work", name)
}
