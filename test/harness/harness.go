// Package harness runs Tutti's real binaries for tests, as a user would.
//
// A test makes a [Sandbox], starts commands in it, and judges them by what a
// [Recorder] saw the scripts do. It waits with [Eventually], never by sleeping.
// When the test ends, so does every process of its sandbox.
package harness

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

var root = sync.OnceValues(func() (string, error) {
	out, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/tutti-tosca/tutti").Output()
	return strings.TrimSpace(string(out)), err
})

// Path returns the absolute form of a path from the repository's root.
func Path(tb testing.TB, path string) string {
	tb.Helper()
	dir, err := root()
	if err != nil {
		tb.Fatalf("cannot find the repository: %v", err)
	}
	return filepath.Join(dir, path)
}

// build leaves a binary that is current as it is, so only the first suite links.
var build = sync.OnceValue(func() error {
	dir, err := root()
	if err != nil {
		return err
	}
	command := exec.Command("make", "build", "bin/tools/nats-server")
	command.Dir = dir
	if out, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	return nil
})

// Build brings the programs under bin/ up to date, as [Binary] does when it is first called.
func Build() error { return build() }

// Binary returns the path of a program under bin/, such as "tutti" or
// "tools/nats-server", built from the sources as they are now.
func Binary(tb testing.TB, name string) string {
	tb.Helper()
	if err := build(); err != nil {
		tb.Fatalf("cannot build: %v", err)
	}
	return Path(tb, "bin/"+name)
}

// Missing ends a test that lacks a prerequisite. It skips, except that with
// CI=true it fails: there a skip would pass for a test that had run.
func Missing(tb testing.TB, prerequisite string) {
	tb.Helper()
	if os.Getenv("CI") == "true" {
		tb.Fatalf("this test needs %s", prerequisite)
	}
	tb.Skipf("this test needs %s", prerequisite)
}

// Need returns the path of a program that is a prerequisite.
func Need(tb testing.TB, program string) string {
	tb.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(tb, program)
	}
	return path
}

// Shared returns the path of a file in the folder "shared" beside the
// repository, which holds other people's templates. The file is a prerequisite.
func Shared(tb testing.TB, path string) string {
	tb.Helper()
	path = Path(tb, "../shared/"+path)
	if _, err := os.Stat(path); err != nil {
		Missing(tb, path)
	}
	return path
}

// Check ends the test if err is not nil.
func Check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Read returns a file's content.
func Read(tb testing.TB, path string) string {
	tb.Helper()
	content, err := os.ReadFile(path)
	Check(tb, err)
	return string(content)
}

// run runs one of the machine's own programs, and returns what it printed, trimmed.
func run(tb testing.TB, program string, arguments ...string) string {
	tb.Helper()
	var stderr bytes.Buffer
	command := exec.Command(program, arguments...)
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		tb.Fatalf("%s %s: %v\n%s%s", program, strings.Join(arguments, " "), err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}
