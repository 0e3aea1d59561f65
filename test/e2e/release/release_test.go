//go:build e2e

// Package release_test installs Tutti as a newcomer does, and uses it with the sources gone.
package release_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

const version = "1.2.3"

func TestRelease(t *testing.T) {
	work := t.TempDir()
	source := clone(t, work)
	// Another architecture would compile everything anew.
	run(t, source, "make", "install", "dist", "VERSION="+version, "ARCHITECTURES="+runtime.GOARCH,
		"DESTDIR="+filepath.Join(work, "staged root"), "PREFIX=/opt/tutti")
	dist, prefix := filepath.Join(work, "dist"), filepath.Join(work, "my prefix")
	harness.Check(t, os.Rename(filepath.Join(source, "dist"), dist))
	harness.Check(t, os.Rename(filepath.Join(work, "staged root/opt/tutti"), prefix))
	harness.Check(t, os.RemoveAll(source))

	t.Run("make install", func(t *testing.T) { useHere(t, prefix) })

	t.Run("archive", func(t *testing.T) {
		folder, name := t.TempDir(), "tutti_"+version+"_linux_"+runtime.GOARCH
		run(t, folder, "tar", "-xf", filepath.Join(dist, name+".tar.gz"))
		useHere(t, filepath.Join(folder, name))
	})

	t.Run("checksums", func(t *testing.T) {
		if out := run(t, dist, "sha256sum", "--check", "SHA256SUMS"); strings.Count(out, ": OK") != 4 {
			t.Errorf("want an archive and a package of each program, not:\n%s", out)
		}
	})

	t.Run("Debian packages", func(t *testing.T) {
		// The smallest image with dpkg that the suites build anyway.
		image, engine := harness.Image(t, "curl", "openssh-server", "sudo"), harness.Docker(t)
		engine.Run("run", "--rm", "--init", "--network", "none", "--label", "test="+engine.Name, "--volume", dist+":/dist:ro",
			image, "bash", "-euxc", `
			dpkg --install /dist/*.deb
			test "$(tutti-agent --version)" = "tutti-agent $2"
			test -s /usr/share/man/man1/tutti-deploy.1.gz
			test -s /usr/share/man/man8/tutti-agent.8.gz
			useradd --create-home ada
			runuser -u ada -- env --chdir /home/ada bash -c "$1" newcomer /usr "$2"
			dpkg --purge tutti-agent

			# The agent that a server offers is the one that came with it.
			tutti serve --data /tmp/data &
			curl --fail --insecure --retry 60 --retry-delay 1 --retry-all-errors --output /tmp/agent "https://127.0.0.1:7480/agent/$3"
			cmp /tmp/agent "/usr/lib/tutti/tutti-agent-linux-$3"
			kill $!

			dpkg --purge tutti
			test -z "$(find /usr /etc -name '*tutti*')"`,
			"install", harness.Read(t, "testdata/newcomer.sh"), version, runtime.GOARCH)
	})
}

// clone commits the working tree as it is now to a new repository, and clones that by its URL.
func clone(t *testing.T, work string) string {
	t.Helper()
	origin, source := filepath.Join(work, "origin.git"), filepath.Join(work, "source")
	run(t, work, "git", "init", "--bare", origin)
	defer func() { harness.Check(t, os.RemoveAll(origin)) }()
	git := []string{"--git-dir", origin, "--work-tree", ".", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"}
	run(t, harness.Path(t, "."), "git", append(git, "add", "--all")...)
	run(t, harness.Path(t, "."), "git", append(git, "commit", "--quiet", "--message", "Release")...)
	run(t, work, "git", "clone", "file://"+origin, source)
	return source
}

// useHere tries an installation on this machine.
func useHere(t *testing.T, prefix string) {
	t.Helper()
	s := harness.New(t)
	run(t, s.Dir, "env", "-i", "HOME="+s.Dir, "TUTTI_HOME="+s.Home, "TMPDIR="+s.Temp, "PATH="+prefix+"/bin:/usr/bin:/bin",
		"bash", "-c", harness.Read(t, "testdata/newcomer.sh"), "newcomer", prefix, version)
	for file, want := range map[string]string{
		"man/man1/tutti-deploy.1":              `\-\-compute PROVIDER`,
		"man/man1/tutti-agent-install.1":       `\-\-host\-key KEY`,
		"bash-completion/completions/tutti":    "__start_tutti",
		"zsh/site-functions/_tutti":            "#compdef tutti",
		"fish/vendor_completions.d/tutti.fish": "complete -c tutti",
	} {
		if !strings.Contains(harness.Read(t, filepath.Join(prefix, "share", file)), want) {
			t.Errorf("%s lacks %q", file, want)
		}
	}
}

func run(t *testing.T, dir, program string, arguments ...string) string {
	t.Helper()
	command := exec.Command(program, arguments...)
	command.Dir = dir
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, out)
	}
	return string(out)
}
