package harness

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// debianSources are the machine's own apt sources for Debian itself.
const debianSources = "/etc/apt/sources.list.d/debian.sources"

// Engine is the Docker engine, seen through Docker's own client, so that what
// a test finds there owes nothing to Tutti.
//
// Tests share the engine. What is a test's own has a label whose value is the
// test's [Engine.Name], or the name of a deployment that begins with it.
type Engine struct {
	// Name is unique to the test, which gives it to its deployment.
	Name string

	tb testing.TB
}

// Docker returns the engine, which is a prerequisite. The test fails if it leaves
// a container, a network or a volume of its own behind, and these are removed.
func Docker(tb testing.TB) *Engine {
	tb.Helper()
	needDocker(tb)
	unique := sha256.Sum256([]byte(tb.TempDir()))
	e := &Engine{Name: fmt.Sprintf("test-%x", unique[:5]), tb: tb}
	tb.Cleanup(e.close)
	return e
}

func needDocker(tb testing.TB) {
	tb.Helper()
	if exec.Command("docker", "version").Run() != nil {
		Missing(tb, "a Docker engine and its client")
	}
}

// Run runs Docker's client, and returns what it printed, trimmed.
func (e *Engine) Run(arguments ...string) string {
	e.tb.Helper()
	return run(e.tb, "docker", arguments...)
}

// Own returns the ids of the test's own objects of a kind: "container", "network" or "volume".
func (e *Engine) Own(kind string) (ids []string) {
	e.tb.Helper()
	arguments := []string{kind, "ls", "--format", "{{.Name}} {{.Labels}}"}
	if kind == "container" {
		arguments = []string{kind, "ls", "--all", "--format", "{{.ID}} {{.Labels}}"}
	}
	for line := range strings.Lines(e.Run(arguments...)) {
		if id, labels, _ := strings.Cut(line, " "); strings.Contains(labels, e.Name) {
			ids = append(ids, id)
		}
	}
	return ids
}

func (e *Engine) close() {
	for _, kind := range []string{"container", "network", "volume"} {
		left := e.Own(kind)
		if len(left) == 0 {
			continue
		}
		if !e.tb.Failed() {
			e.tb.Errorf("left behind: %s %q", kind, left)
		}
		e.Run(append([]string{kind, "rm", "--force"}, left...)...)
	}
}

// Image returns the name of an image that holds bash, coreutils and the given
// Debian packages. It is built on first use and kept, so no test pulls anything.
func Image(tb testing.TB, packages ...string) string {
	tb.Helper()
	needDocker(tb)
	packages = slices.Sorted(slices.Values(packages))
	// Unpacking is enough for a shell. Other packages need their installation scripts run.
	recipe := []string{"--variant=essential", "--include=" + strings.Join(packages, ","), "--dpkgopt=force-unsafe-io"}
	if len(packages) == 0 {
		recipe = []string{"--variant=extract", "--include=bash,coreutils,dash,base-files,grep,sed,hostname,perl-base"}
	}
	recipe = append(recipe, "--dpkgopt=path-exclude=/usr/share/doc/*", "--dpkgopt=path-exclude=/usr/share/locale/*")
	digest := sha256.Sum256([]byte(strings.Join(recipe, " ")))
	tag := fmt.Sprintf("%x", digest[:6])
	name := "tutti-test:" + tag

	// Suites run side by side, and only one of them should build.
	lock, err := os.Create(filepath.Join(os.TempDir(), "tutti-test-image-"+tag+".lock"))
	Check(tb, err)
	defer lock.Close()
	Check(tb, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX))
	if exec.Command("docker", "image", "inspect", name).Run() == nil {
		return name
	}
	if _, err := exec.LookPath("mmdebstrap"); err != nil {
		Missing(tb, "mmdebstrap")
	}
	if _, err := os.Stat(debianSources); err != nil {
		Missing(tb, debianSources)
	}
	archive := filepath.Join(tb.TempDir(), "image.tar")
	run(tb, "mmdebstrap", append(recipe, "", archive, debianSources)...)
	run(tb, "docker", "import", "--change", "ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", archive, name)
	return name
}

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
